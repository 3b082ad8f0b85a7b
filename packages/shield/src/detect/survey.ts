import { codeAt } from './code-at.ts';
import { type KeywordIndex, standsAt } from './keywords.ts';
import type { Span } from './span.ts';

/** A long stretch of base64 characters that has capitals or an underscore, unlike a hash or a UUID. */
export interface Run extends Span {
  /** Whether it has capitals throughout, as anything in base64 does and a path does not. */
  readonly isDense: boolean;
  /** Whether it is a prefix and then many letters and digits. */
  readonly hasLongTail: boolean;
}

/** The places in a text that deserve a closer look. */
export interface Survey<T> {
  readonly keywords: { readonly target: T; readonly start: number }[];
  readonly runs: Run[];
  /** The end of every tenth word in a row, so at least one lies inside any recovery phrase. */
  readonly wordStretches: number[];
  /** Where an escape may start. */
  readonly escapes: number[];
}

/** What may stand between the words of a phrase: spaces, list numbers, quotes, commas and line numbers. */
export const WORD_GAP = ' \t\r\n0123456789,."\'):→|-';

/** The encoded length of twelve bytes, the shortest value worth finding. */
const SHORTEST_RUN = 16;
const LONG_TAIL = 24;
const STRETCH_WORDS = 10;
const SHORTEST_WORD = 3;

/** Classes of characters. Those from `SYMBOL` up make runs. A hyphen counts as a digit: both also part words. */
const OTHER = 0;
const ESCAPE = 1;
const GAP = 2;
const SYMBOL = 3;
const DIGIT = 4;
const UNDERSCORE = 5;
const LOWER = 6;
const CAPITAL = 7;
const HYPHEN = 45;

/**
 * A state is its own row in the table of transitions. From the lowest bit it holds three spare bits for a class,
 * the length of the word (2), the count of words (4), whether the run is marked (1), and the run's length plus one.
 * So no state is zero, which marks a transition that is not in the table.
 */
const START = 1 << 10;
const MARKED = 1 << 9;
const wordsIn = (state: number) => (state >> 5) & 15;
const runLengthIn = (state: number) => (state >> 10) - 1;

function step(state: number, kind: number): number {
  const wordLength = (state >> 3) & 3;
  const isGap = kind === GAP || kind === DIGIT;
  let words = 0;
  if (kind >= LOWER || (isGap && wordLength === 0)) words = wordsIn(state);
  else if (isGap && wordLength === SHORTEST_WORD) words = (wordsIn(state) + 1) % STRETCH_WORDS;
  const wordPart = (words << 5) | (kind >= LOWER ? Math.min(wordLength + 1, SHORTEST_WORD) << 3 : 0);
  if (kind < SYMBOL) return START | wordPart;
  const mark = kind === UNDERSCORE || kind === CAPITAL ? MARKED : state & MARKED;
  return ((Math.min(runLengthIn(state) + 1, SHORTEST_RUN) + 1) << 10) | mark | wordPart;
}

function classTable(): Uint8Array {
  const classes = new Uint8Array(0x10000);
  const members = [
    [ESCAPE, '\\%&\x1b\0'],
    [GAP, WORD_GAP],
    [SYMBOL, '+/'],
    [DIGIT, '0123456789-'],
    [UNDERSCORE, '_'],
  ] as const;
  for (const [kind, characters] of members) for (const character of characters) classes[character.charCodeAt(0)] = kind;
  return classes.fill(CAPITAL, 65, 91).fill(LOWER, 97, 123);
}

/**
 * Makes the only loop that reads every character, and so sets the speed of a scan. It gives nothing for a text with
 * no place to look at. Runs and words are counted by a small automaton whose table fills as it is used. The tables
 * live in this closure because the optimiser treats them as constants here, but not at the top level of a bundle.
 */
export function createSurveyor<T>({ bucketOf, buckets }: KeywordIndex<T>): (text: string) => Survey<T> | undefined {
  const classes = classTable();
  const transitions = new Uint16Array((SHORTEST_RUN + 2) << 10);
  /** The hash of the last trigram and the automaton's state, where `skip` stopped. */
  const cursor = new Int32Array(2);
  let survey: Survey<T> | undefined;

  function found(): Survey<T> {
    survey ??= { keywords: [], runs: [], wordStretches: [], escapes: [] };
    return survey;
  }

  /** Takes a step that is not in the table: a new one, or one that has something to record each time. */
  function advance(state: number, kind: number, text: string, index: number): number {
    const next = step(state, kind);
    const endsRun = kind < SYMBOL && runLengthIn(state) === SHORTEST_RUN && (state & MARKED) !== 0;
    const endsStretch = wordsIn(state) === STRETCH_WORDS - 1 && wordsIn(next) === 0 && (kind === GAP || kind === DIGIT);
    if (endsRun) recordRun(text, index);
    if (endsStretch) found().wordStretches.push(index);
    if (kind === ESCAPE) found().escapes.push(index);
    if (!endsRun && !endsStretch && kind !== ESCAPE) transitions[state | kind] = next;
    return next;
  }

  function recordRun(text: string, end: number): void {
    let capitals = 0;
    let tailStart = 0;
    let start = end;
    for (; start > 0; start--) {
      const code = codeAt(text, start - 1);
      const kind = classes[code] as number;
      if (kind < SYMBOL) break;
      // One for the highest class only, without a branch that could not be predicted.
      capitals += (kind + 1) >> 3;
      if (tailStart === 0 && (kind === SYMBOL || kind === UNDERSCORE || code === HYPHEN)) tailStart = start;
    }
    const isDense = capitals * 10 > end - start;
    const hasLongTail = tailStart > 0 && end - tailStart >= LONG_TAIL;
    if (isDense || hasLongTail) found().runs.push({ start, end, isDense, hasLongTail });
  }

  function recordKeywords(text: string, index: number, bucket: number): void {
    for (let keyword = buckets[bucket]; keyword; keyword = keyword.next) {
      const start = index - keyword.offset;
      if (standsAt(text, start, keyword.word)) found().keywords.push({ target: keyword.target, start });
    }
  }

  /**
   * Reads on to the next character that ends a keyword's trigram or has no transition, and returns its offset.
   * It calls nothing, so that the optimiser can move every check out of the loop.
   */
  function skip(text: string, from: number, length: number): number {
    let hash = cursor[0] as number;
    let state = cursor[1] as number;
    let index = from;
    for (; index < length; index++) {
      const code = String.prototype.charCodeAt.call(text, index);
      hash = ((hash << 6) ^ code) & 0x3ffff;
      const next = transitions[state | (classes[code] as number)] as number;
      if (next === 0 || bucketOf[hash] !== 0) break;
      state = next;
    }
    cursor[0] = hash;
    cursor[1] = state;
    return index;
  }

  return (text) => {
    const { length } = text;
    survey = undefined;
    cursor[0] = 0;
    cursor[1] = START;
    for (let index = skip(text, 0, length); index < length; index = skip(text, index + 1, length)) {
      const bucket = bucketOf[cursor[0]] as number;
      if (bucket !== 0) recordKeywords(text, index, bucket);
      const kind = classes[codeAt(text, index)] as number;
      cursor[1] = transitions[cursor[1] | kind] || advance(cursor[1], kind, text, index);
    }
    if (!transitions[cursor[1] | OTHER]) advance(cursor[1], OTHER, text, length);
    return survey;
  };
}
