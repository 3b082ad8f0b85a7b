import { codeAt } from './code-at.ts';
import type { Span } from './span.ts';

/** A long stretch of base64 characters that has a capital or an underscore, unlike a hash or a UUID. */
export interface Run extends Span {
  /** Whether it has capitals throughout, as anything in base64 does and a path does not. */
  readonly isDense: boolean;
  /** How many letters and digits it ends in. */
  readonly tailLength: number;
}

/** The places in a text that deserve a closer look. */
export interface Survey {
  /** Where a trigram of some keyword ends, each followed by its bucket in the keyword index. */
  readonly trigrams: number[];
  readonly runs: Run[];
  /** The end of every tenth lower-case word in a row, so at least one lies inside any recovery phrase. */
  readonly wordStretches: number[];
  /** Where an escape may start. */
  readonly escapes: number[];
}

/** What may stand between the words of a phrase: spaces, list numbers, quotes, commas and line numbers. */
export const WORD_GAP = ' \t\r\n0123456789,."\'):→|-';

/** The encoded length of twelve bytes, the shortest value worth finding. */
const SHORTEST_RUN = 16;
const STRETCH_WORDS = 10;
const SHORTEST_WORD = 3;

/** Classes of characters. Those from `SYMBOL` up make runs. */
const [OTHER, ESCAPE, GAP, SYMBOL, DIGIT, LOWER, UNDERSCORE, CAPITAL] = [0, 1, 2, 3, 4, 5, 6, 7];
const CLASS_COUNT = 8;
/** Like a digit, it both continues a run and parts words. */
const HYPHEN = 45;

interface State {
  readonly runLength: number;
  readonly isRunMarked: boolean;
  readonly words: number;
  readonly wordLength: number;
}

function step({ runLength, isRunMarked, words, wordLength }: State, kind: number): State {
  const isGap = kind === GAP || kind === DIGIT;
  const keepsWords = kind === LOWER || (isGap && wordLength === 0);
  return {
    runLength: kind >= SYMBOL ? Math.min(runLength + 1, SHORTEST_RUN) : 0,
    isRunMarked: kind >= UNDERSCORE || (kind >= SYMBOL && isRunMarked),
    words: keepsWords ? words : isGap && wordLength === SHORTEST_WORD ? (words + 1) % STRETCH_WORDS : 0,
    wordLength: kind === LOWER ? Math.min(wordLength + 1, SHORTEST_WORD) : 0,
  };
}

/** A state's row in the table of transitions. No row is at zero, which marks a transition that is not in the table. */
function rowOf({ runLength, isRunMarked, words, wordLength }: State): number {
  const number = ((runLength * 2 + Number(isRunMarked)) * STRETCH_WORDS + words) * (SHORTEST_WORD + 1) + wordLength;
  return (number + 1) * CLASS_COUNT;
}

function classTable(): Uint8Array {
  const classes = new Uint8Array(0x10000);
  const members = [
    [ESCAPE, '\\%&\x1b'],
    [GAP, WORD_GAP],
    [SYMBOL, '+/'],
    [DIGIT, '0123456789-'],
    [LOWER, 'abcdefghijklmnopqrstuvwxyz'],
    [UNDERSCORE, '_'],
    [CAPITAL, 'ABCDEFGHIJKLMNOPQRSTUVWXYZ'],
  ] as const;
  for (const [kind, characters] of members) for (const character of characters) classes[character.charCodeAt(0)] = kind;
  return classes;
}

/**
 * Makes the only loop that reads every character, and so sets the speed of a scan. Runs and words are counted by a
 * small automaton whose table fills as it is used. The tables live in this closure because the optimiser treats
 * them as constants here, but not at the top level of a bundle.
 */
export function createSurveyor(bucketOf: Uint16Array): (text: string) => Survey {
  const classes = classTable();
  const transitions = new Uint16Array(0x4000);
  const start: State = { runLength: 0, isRunMarked: false, words: 0, wordLength: 0 };
  const startRow = rowOf(start);
  const states = new Map([[startRow, start]]);

  /** Takes a step that is not in the table: a new one, or one that has something to record each time. */
  function advance(row: number, kind: number, text: string, index: number, survey: Survey): number {
    const state = states.get(row) ?? start;
    const next = step(state, kind);
    const nextRow = rowOf(next);
    const endsRun = state.runLength === SHORTEST_RUN && state.isRunMarked && kind < SYMBOL;
    const endsStretch = state.words === STRETCH_WORDS - 1 && next.words === 0 && (kind === GAP || kind === DIGIT);
    if (endsRun) survey.runs.push(runBefore(text, index));
    if (endsStretch) survey.wordStretches.push(index);
    if (kind === ESCAPE) survey.escapes.push(index);
    if (!endsRun && !endsStretch && kind !== ESCAPE) transitions[row + kind] = nextRow;
    if (!states.has(nextRow)) states.set(nextRow, next);
    return nextRow;
  }

  function runBefore(text: string, end: number): Run {
    let capitals = 0;
    let tailLength = 0;
    let from = end;
    for (; from > 0; from--) {
      const code = codeAt(text, from - 1);
      const kind = classes[code] ?? OTHER;
      if (kind < SYMBOL) break;
      if (kind === CAPITAL) capitals++;
      if (tailLength === end - from && kind !== SYMBOL && kind !== UNDERSCORE && code !== HYPHEN) tailLength++;
    }
    return { start: from, end, isDense: capitals * 10 > end - from, tailLength };
  }

  /** The hash of the last trigram and the automaton's row, where `skip` stopped. */
  const cursor = new Int32Array(2);

  /**
   * Reads on to the next character that ends a keyword's trigram or has no transition, and returns its offset.
   * It calls nothing, not even the index's `roll`, so that the optimiser can move every check out of the loop.
   */
  function skip(text: string, from: number): number {
    let hash = cursor[0] as number;
    let row = cursor[1] as number;
    let index = from;
    for (const { length } = text; index < length; index++) {
      const code = text.charCodeAt(index);
      hash = ((hash << 6) ^ code) & 0x3ffff;
      const next = transitions[row | (classes[code] as number)] as number;
      if (next === 0 || bucketOf[hash] !== 0) break;
      row = next;
    }
    cursor[0] = hash;
    cursor[1] = row;
    return index;
  }

  return (text) => {
    const survey: Survey = { trigrams: [], runs: [], wordStretches: [], escapes: [] };
    const { length } = text;
    cursor[0] = 0;
    cursor[1] = startRow;
    for (let index = skip(text, 0); index < length; index = skip(text, index + 1)) {
      const bucket = bucketOf[cursor[0]] as number;
      if (bucket !== 0) survey.trigrams.push(index, bucket);
      const kind = classes[codeAt(text, index)] as number;
      cursor[1] = transitions[cursor[1] | kind] || advance(cursor[1], kind, text, index, survey);
    }
    if (!transitions[cursor[1] | OTHER]) advance(cursor[1], OTHER, text, length, survey);
    return survey;
  };
}
