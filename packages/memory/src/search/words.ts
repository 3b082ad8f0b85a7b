import { stemmer } from 'stemmer';
import { PLAIN_FORMS } from './irregular.ts';

/** Runs that may hold words. It is wide and therefore quick: {@link termsOf} looks closer, once for each new run. */
export const RUNS = /[\w\u00c0-\u1fff\u3005\u3040-\udfff\uf900-\ufeff\uff10-\uffdc]+/g;

/** Scripts that put no spaces between words, or, as Korean does, join particles to them. */
const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ー\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}';
const WORDS = new RegExp(`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}_])+`, 'gu');
const IDEOGRAPH = /[\p{sc=Han}\p{sc=Hangul}]/u;
/** Between `get` and `User`, and between `HTTP` and `Server`, but not inside `URLs`. */
const HUMPS = /(?<=[\p{Ll}\d])(?=\p{Lu}\p{L})|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
/** Latin letters that Unicode does not take apart into a letter and an accent. */
const PLAIN: Record<string, string> = { ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ı: 'i', ς: 'σ' };

const TERM_LENGTH = 40;
/** A longer piece of a name is encoded data, whose humps are chance. */
const NAME_LENGTH = 80;

const isAscii = (text: string) => !/[\u0080-\uffff]/.test(text);

function withoutAccents(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]|\p{Variation_Selector}/gu, '')
    .normalize('NFC');
}

const lowerCase = (text: string) => text.toLowerCase().replace(/[ßæœøłđıς]/g, (letter) => PLAIN[letter] ?? letter);

/** Without accents, capitals or differences of width. */
export function folded(text: string): string {
  return isAscii(text) ? text.toLowerCase() : lowerCase(withoutAccents(text));
}

/** A word as a whole, and its parts: those of a name such as `getUserById`, or the characters of a pair. */
export interface Word {
  term: string;
  parts: string[];
  /** Two characters of an unspaced script, where a word may begin anywhere. */
  isPair?: boolean;
}

export function wordsOf(text: string): Word[] {
  if (/^\w+$/.test(text)) return spacedWord(text);
  return [...withoutAccents(text).matchAll(WORDS)].flatMap(([word, unspaced]) =>
    unspaced ? pairsOf(unspaced) : spacedWord(word),
  );
}

/** All that a run of text is found by. */
export function termsOf(run: string): string[] {
  return wordsOf(run).flatMap(({ term, parts }) => [term, ...parts]);
}

function spacedWord(word: string): Word[] {
  const pieces = /[^a-z\d]/.test(word)
    ? word.split('_').flatMap((piece) => (piece.length > NAME_LENGTH ? piece : piece ? piece.split(HUMPS) : []))
    : [word];
  if (pieces.length === 0) return [];
  // A commit is usually asked for by the first seven digits of its hash.
  const parts = pieces.length > 1 ? pieces.map(stem) : /^[\da-f]{40}$/.test(word) ? [word.slice(0, 7)] : [];
  return [{ term: stem(pieces.join('')), parts }];
}

function stem(word: string): string {
  const lower = lowerCase(word.slice(0, TERM_LENGTH)).replace(/\p{Surrogate}/u, '');
  return /^[a-z]+$/.test(lower) ? stemmer(PLAIN_FORMS.get(lower) ?? lower) : lower;
}

/** Every two neighbouring characters. An ideograph can be a word by itself, so it is a part of the pair it starts. */
function pairsOf(run: string): Word[] {
  const characters = [...run];
  if (characters.length === 1) return [{ term: run, parts: [] }];
  return characters.slice(1).map((second, index) => {
    const first = characters[index] ?? '';
    const own = index === characters.length - 2 ? [first, second] : [first];
    return { term: first + second, parts: own.filter((character) => IDEOGRAPH.test(character)), isPair: true };
  });
}
