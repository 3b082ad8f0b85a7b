import { codeAt } from './code-at.ts';

interface Entry<T> {
  readonly keyword: string;
  /** How far into the keyword its indexed trigram ends. */
  readonly offset: number;
  readonly target: T;
}

/** Each step shifts six bits, so only the last three characters remain in the eighteen that are kept. */
function roll(hash: number, code: number): number {
  return ((hash << 6) ^ code) & 0x3ffff;
}

/**
 * Finds many keywords by one trigram of each, at the cost of a table look-up for each character. Unlike an
 * automaton it takes almost no time to build, which counts in a process that lives for one event.
 */
export class KeywordIndex<T> {
  /** For the hash of a trigram, the bucket of the keywords that it may belong to, or zero. */
  readonly bucketOf = new Uint16Array(0x40000);
  readonly #buckets: Entry<T>[][] = [[]];

  /** A keyword has at least three characters, and its case counts. */
  add(keyword: string, target: T): void {
    const offset = rareTrigramEnd(keyword);
    let hash = 0;
    for (let index = offset - 2; index <= offset; index++) hash = roll(hash, keyword.charCodeAt(index));
    this.bucketOf[hash] ||= this.#buckets.push([]) - 1;
    this.#buckets[this.bucketOf[hash] ?? 0]?.push({ keyword, offset, target });
  }

  /** Visits the keywords that really stand at the trigrams which a survey found. */
  confirm(text: string, trigrams: readonly number[], visit: (target: T, start: number) => void): void {
    for (let hit = 0; hit < trigrams.length; hit += 2) {
      for (const { keyword, offset, target } of this.#buckets[trigrams[hit + 1] ?? 0] ?? []) {
        const start = (trigrams[hit] ?? 0) - offset;
        if (start >= 0 && standsAt(text, start, keyword)) visit(target, start);
      }
    }
  }
}

/** Faster than `startsWith`, whose call costs more than the comparison that nearly always fails at once. */
function standsAt(text: string, start: number, keyword: string): boolean {
  const { length } = keyword;
  if (start + length > text.length) return false;
  for (let index = 0; index < length; index++) if (codeAt(text, start + index) !== codeAt(keyword, index)) return false;
  return true;
}

/** Characters of code and prose, the most frequent first. */
const BY_FREQUENCY = ' etaorinslcdpum/h.gf-y_b:"wv,k';

function rareTrigramEnd(keyword: string): number {
  const rarity = (index: number) => BY_FREQUENCY.indexOf(keyword.charAt(index)) + 1 || BY_FREQUENCY.length;
  let best = 2;
  let bestScore = 0;
  for (let end = 2; end < keyword.length; end++) {
    const score = rarity(end - 2) + rarity(end - 1) + rarity(end);
    if (score > bestScore) [best, bestScore] = [end, score];
  }
  return best;
}
