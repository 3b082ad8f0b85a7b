import { codeAt } from './code-at.ts';

/** Keywords that share the hash of a trigram form a list. */
export interface Keyword<T> {
  readonly word: string;
  /** How far into the word its indexed trigram ends. */
  readonly offset: number;
  readonly target: T;
  readonly next: Keyword<T> | undefined;
}

/**
 * Finds many keywords by one trigram of each, at the cost of a table look-up for each character. Unlike an
 * automaton it takes almost no time to build, which counts in a process that lives for one event.
 */
export class KeywordIndex<T> {
  /** For the hash of a trigram, the bucket of the keywords that it may belong to, or zero. */
  readonly bucketOf = new Uint16Array(0x40000);
  readonly buckets: (Keyword<T> | undefined)[] = [undefined];
  /** How common each ASCII character is in code and prose. */
  readonly #frequency = new Uint8Array(128);

  constructor() {
    for (const [rank, character] of [...'k,vw":b_y-fg.h/mupdclsniroate '].entries()) {
      this.#frequency[character.charCodeAt(0)] = rank + 1;
    }
  }

  /** A keyword has at least three characters, and its case counts. It is filed under its rarest trigram. */
  add(word: string, target: T): void {
    const frequency = this.#frequency;
    let offset = 0;
    let hash = 0;
    let lowest = Number.POSITIVE_INFINITY;
    for (let end = 2; end < word.length; end++) {
      const first = word.charCodeAt(end - 2);
      const second = word.charCodeAt(end - 1);
      const third = word.charCodeAt(end);
      const score = (frequency[first] ?? 0) + (frequency[second] ?? 0) + (frequency[third] ?? 0);
      if (score >= lowest) continue;
      lowest = score;
      offset = end;
      hash = ((first << 12) ^ (second << 6) ^ third) & 0x3ffff;
    }
    const bucket = this.bucketOf[hash] || this.buckets.length;
    this.bucketOf[hash] = bucket;
    this.buckets[bucket] = { word, offset, target, next: this.buckets[bucket] };
  }
}

/** Faster than `startsWith`, whose call costs more than the comparison that nearly always fails at once. */
export function standsAt(text: string, start: number, word: string): boolean {
  const { length } = word;
  if (start < 0 || start + length > text.length) return false;
  for (let index = 0; index < length; index++) if (codeAt(text, start + index) !== codeAt(word, index)) return false;
  return true;
}
