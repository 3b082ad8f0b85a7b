import { sha256 } from '@noble/hashes/sha2.js';
import { createBase58check } from '@scure/base';
import { wordlist } from '@scure/bip39/wordlists/english.js';
import { matchAt, type Report, type Span } from './span.ts';

const PHRASE_LENGTHS = [24, 21, 18, 15, 12];
/** Twelve words take at least 47 characters, so a probe this often lands well inside every phrase. */
const STRIDE = 24;
const GAP = String.raw`[\s\d,."'):→|-]{1,16}`;
const PROBE = new RegExp(`[a-z]{0,8}${GAP}([a-z]{3,8})(?![A-Za-z])`, 'y');
const PREVIOUS = new RegExp(`(?<=(?<![A-Za-z])([a-z]{3,8})(${GAP}))`, 'y');
const NEXT = new RegExp(`${GAP}([a-z]{3,8})(?![A-Za-z])`, 'y');

interface Word extends Span {
  readonly value: number;
}

let valueOfWord: Map<string, number> | undefined;

function wordEndingAt(end: number, spelling = ''): Word | undefined {
  valueOfWord ??= new Map(wordlist.map((word, value) => [word, value]));
  const value = valueOfWord.get(spelling);
  return value === undefined ? undefined : { start: end - spelling.length, end, value };
}

/** Reports BIP 39 phrases, also as numbered lists: one finding for each stretch of words with nothing else between. */
export function findRecoveryPhrases(text: string, report: Report): void {
  for (let index = 8; index < text.length - 12; index += STRIDE) {
    const probe = matchAt(PROBE, text, index);
    const word = probe && wordEndingAt(PROBE.lastIndex, probe[1]);
    if (!word) continue;
    const words = wordsAround(text, word);
    for (let from = 0; from + 12 <= words.length; from++) {
      const phrase = phraseAt(words, from);
      for (const { start, end } of stretchesOf(text, phrase)) report('bip39-phrase', start, end);
      from += Math.max(0, phrase.length - 1);
    }
    index = Math.max(index, (words.at(-1)?.end ?? 0) - STRIDE);
  }
}

function wordsAround(text: string, middle: Word): Word[] {
  const words: Word[] = [];
  for (let word: Word | undefined = middle; word; ) {
    words.push(word);
    const previous = matchAt(PREVIOUS, text, word.start);
    word = previous ? wordEndingAt(word.start - (previous[2]?.length ?? 0), previous[1]) : undefined;
  }
  words.reverse();
  for (let end = middle.end; ; ) {
    const next = matchAt(NEXT, text, end);
    const word = next && wordEndingAt(NEXT.lastIndex, next[1]);
    if (!word) break;
    words.push(word);
    end = word.end;
  }
  // A longer run is a list of words, in which one checksum in sixteen holds by chance.
  return words.length > 100 ? words.slice(-1) : words;
}

function phraseAt(words: readonly Word[], from: number): Word[] {
  const candidates = PHRASE_LENGTHS.filter((length) => from + length <= words.length);
  const phrases = candidates.map((length) => words.slice(from, from + length));
  // A neighbouring word such as "phrase" can give a second valid reading, so a short run is taken whole.
  const phrase = phrases.find((candidate) => isPhrase(candidate.map((word) => word.value)));
  if (!phrase) return [];
  return words.length - from - phrase.length < 12 ? words.slice(from) : phrase;
}

function isPhrase(values: readonly number[]): boolean {
  const isTestVector = new Set(values).size < values.length * 0.7;
  const isAlphabetical = values.every((value, index) => value >= (values[index - 1] ?? 0));
  if (isTestVector || isAlphabetical) return false;
  const bits = values.map((value) => value.toString(2).padStart(11, '0')).join('');
  const checksumLength = values.length / 3;
  const entropy = Uint8Array.from(bits.slice(0, -checksumLength).match(/.{8}/g) ?? [], (byte) => parseInt(byte, 2));
  return (sha256(entropy)[0] ?? 0) >> (8 - checksumLength) === parseInt(bits.slice(-checksumLength), 2);
}

function stretchesOf(text: string, words: readonly Word[]): Span[] {
  const stretches: Span[] = [];
  for (const word of words) {
    const last = stretches.at(-1);
    if (last && /^[ ,-]+$/.test(text.slice(last.end, word.start))) {
      stretches[stretches.length - 1] = { start: last.start, end: word.end };
    } else stretches.push(word);
  }
  return stretches;
}

/** True for a key in wallet import format. */
export function isBitcoinKey(value: string): boolean {
  if (!/^(?:[59][1-9A-Za-z]{50}|[KLc][1-9A-Za-z]{51})$/.test(value)) return false;
  try {
    const [version] = createBase58check(sha256).decode(value);
    return version === 0x80 || version === 0xef;
  } catch {
    return false;
  }
}
