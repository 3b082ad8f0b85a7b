/**
 * Masks a list that is sent again with every request. Each item is masked the first time, and then stays byte for
 * byte the same whatever the shield learns, so that the provider's prompt cache holds.
 */
export class MaskedOnce {
  /** By an item's JSON: what stands in for it, or undefined if it holds no secret. */
  #known = new Map<string, unknown>();

  /** Returns `items` itself if none of them changes. `mask` is given the new ones, and keeps their order. */
  async map<T>(items: T[], mask: (fresh: T[]) => Promise<T[]>): Promise<T[]> {
    const keyed = items.map((item) => ({ item, key: JSON.stringify(item) }));
    const known = new Map(this.#known);
    const fresh = keyed.filter(({ key }) => !known.has(key));
    const masked = fresh.length > 0 ? await mask(fresh.map(({ item }) => item)) : [];
    if (masked.length !== fresh.length) throw new Error('the shield changed the number of items');
    for (const [index, { key }] of fresh.entries())
      known.set(key, JSON.stringify(masked[index]) === key ? undefined : masked[index]);

    // What has left the list, by compaction perhaps, is forgotten.
    this.#known = new Map(keyed.map(({ key }) => [key, known.get(key)]));
    if (keyed.every(({ key }) => known.get(key) === undefined)) return items;
    // A copy, as a harness and its other plugins change what they are given.
    return keyed.map(({ item, key }) => (structuredClone(known.get(key)) as T | undefined) ?? item);
  }
}
