import { sha256 } from '@noble/hashes/sha2.js';
import { createBase58check } from '@scure/base';
import { wordlist } from '@scure/bip39/wordlists/english.js';
import { codeAt } from './code-at.ts';
import type { Report, Span } from './span.ts';
import { WORD_GAP } from './survey.ts';

const PHRASE_LENGTHS = [24, 21, 18, 15, 12];
const LONGEST_WORD = 8;
const LONGEST_GAP = 16;
/** A longer run is a list of words, in which one checksum in sixteen holds by chance. */
const MOST_WORDS = 100;

const GAP = new Set(Array.from(WORD_GAP, (character) => character.charCodeAt(0)));
const isLetter = (code: number) => (code | 32) >= 97 && (code | 32) <= 122;
const isGap = (code: number) => code === 32 || (!isLetter(code) && GAP.has(code));

interface Word extends Span {
  readonly value: number;
}

/** The first four letters identify a word of the list. */
function keyOf(text: string, start: number, end: number): number {
  let key = 0;
  for (let index = start; index < end && index < start + 4; index++) key = (key << 5) | (codeAt(text, index) & 31);
  return key;
}

let valueByKey: Map<number, number> | undefined;

function wordAt(text: string, start: number, end: number): Word | undefined {
  if (end - start < 3) return undefined;
  valueByKey ??= new Map(wordlist.map((word, value) => [keyOf(word, 0, word.length), value]));
  const value = valueByKey.get(keyOf(text, start, end));
  return value !== undefined && wordlist[value] === text.slice(start, end).toLowerCase()
    ? { start, end, value }
    : undefined;
}

function wordAfter(text: string, from: number): Word | undefined {
  const { length } = text;
  let start = from;
  while (start < length && start < from + LONGEST_GAP && isGap(codeAt(text, start))) start++;
  let end = start;
  while (end < length && end <= start + LONGEST_WORD && isLetter(codeAt(text, end))) end++;
  return wordAt(text, start, end);
}

function wordBefore(text: string, from: number): Word | undefined {
  let end = from;
  while (end > 0 && end > from - LONGEST_GAP && isGap(codeAt(text, end - 1))) end--;
  let start = end;
  while (start > 0 && start >= end - LONGEST_WORD && isLetter(codeAt(text, start - 1))) start--;
  return wordAt(text, start, end);
}

/** Reports BIP 39 phrases, also as numbered lists: one finding for each stretch of words with nothing else between. */
export function findRecoveryPhrases(text: string, wordStretches: readonly number[], report: Report): void {
  let searchedTo = 0;
  for (const index of wordStretches) {
    if (index < searchedTo) continue;
    const found = wordAfter(text, index);
    if (!found) continue;

    const words: Word[] = [];
    for (let word: Word | undefined = found; word; word = wordBefore(text, word.start)) words.push(word);
    words.reverse();
    for (let word = wordAfter(text, found.end); word; word = wordAfter(text, word.end)) words.push(word);
    searchedTo = words.at(-1)?.end ?? 0;
    for (let first = 0; first + 12 <= words.length && words.length <= MOST_WORDS; first++) {
      const phrase = phraseAt(words, first);
      for (const { start, end } of stretchesOf(text, phrase)) report('bip39-phrase', start, end);
      first += Math.max(0, phrase.length - 1);
    }
  }
}

function phraseAt(words: readonly Word[], from: number): Word[] {
  const candidates = PHRASE_LENGTHS.filter((length) => from + length <= words.length);
  const phrases = candidates.map((length) => words.slice(from, from + length));
  const phrase = phrases.find((candidate) => isPhrase(candidate.map((word) => word.value)));
  if (!phrase) return [];
  // A word before the phrase can give a valid reading by chance, which would leave the true last words showing.
  return words.length - from - phrase.length < 12 ? words.slice(from) : phrase;
}

function isPhrase(values: readonly number[]): boolean {
  const isTestVector = new Set(values).size < values.length * 0.8;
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
