interface Entry<T> {
  readonly keyword: string;
  /** How far into the keyword its indexed trigram ends. */
  readonly offset: number;
  readonly target: T;
}

const TABLE_MASK = 0xffff;
/** Each step shifts six bits, so only the last three characters remain in the sixteen that are kept. */
const roll = (hash: number, code: number) => ((hash << 6) ^ code) & TABLE_MASK;

/**
 * Finds many keywords in one pass, at the cost of one table look-up for each character. Unlike an automaton it
 * takes almost no time to build, which counts in a process that lives for one event.
 */
export class KeywordIndex<T> {
  readonly #bucketOf = new Uint16Array(TABLE_MASK + 1);
  readonly #buckets: Entry<T>[][] = [[]];

  /** A keyword has at least three characters, and its case counts. */
  add(keyword: string, target: T): void {
    const offset = rareTrigramEnd(keyword);
    let hash = 0;
    for (let index = offset - 2; index <= offset; index++) hash = roll(hash, keyword.charCodeAt(index));
    this.#bucketOf[hash] ||= this.#buckets.push([]) - 1;
    this.#buckets[this.#bucketOf[hash] ?? 0]?.push({ keyword, offset, target });
  }

  search(text: string, visit: (target: T, start: number) => void): void {
    const bucketOf = this.#bucketOf;
    let hash = 0;
    for (let index = 0, length = text.length; index < length; index++) {
      hash = roll(hash, text.charCodeAt(index));
      const bucket = bucketOf[hash];
      if (!bucket) continue;
      for (const { keyword, offset, target } of this.#buckets[bucket] ?? []) {
        if (index >= offset && text.startsWith(keyword, index - offset)) visit(target, index - offset);
      }
    }
  }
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
