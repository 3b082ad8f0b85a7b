import type { Address, PostingFilter, Store } from '@carryon/core';
import { expect, it } from 'vitest';
import { at, batch, entry, handoff, prompt } from './samples.ts';

/** Addresses as `session:position`, since stores are free to choose their keys. */
async function named(store: Store, addresses: Address[]): Promise<string[]> {
  const ids = new Map((await store.statistics({})).map(({ key, id }) => [key, id]));
  return addresses.map(({ session, position }) => `${ids.get(session)}:${position}`);
}

export async function holders(store: Store, term: string, filter: Partial<PostingFilter> = {}): Promise<string[]> {
  return named(store, await store.postings(term, { limit: 99, ...filter }));
}

export async function neighbours(store: Store, vector: number[], filter: Partial<PostingFilter> = {}) {
  return named(store, await store.nearest(Float32Array.from(vector), { limit: 99, ...filter }));
}

/** Gives each of a session's events a vector, as the model `m`. */
export async function embed(store: Store, sessionId: string, all: number[][], revision = 0): Promise<boolean> {
  const vectors = all.map((vector, index) => ({ position: index + 1, vector: Float32Array.from(vector) }));
  return store.addVectors({ model: 'm', sessionId, revision, through: all.length, vectors });
}

export function searchCases(open: () => Promise<Store>, nearest: boolean): void {
  async function filled(): Promise<Store> {
    const store = await open();
    await store.append(batch('s', 1, [prompt('a', 'red fox', 1), prompt('b', 'red hen and', 2)]));
    await store.append(batch('t', 1, [prompt('c', 'red 記憶 _x_1', 3)], { project: 'blog', harness: 'other' }));
    await store.append(batch('s', 2, [prompt('d', 'red', 4)]));
    return store;
  }

  it('lists the holders of a term from the highest address down, with their tags', async () => {
    const store = await filled();
    expect(await holders(store, 'red')).toEqual(['t:1', 's:3', 's:2', 's:1']);
    expect((await store.postings('red', { limit: 2 })).map(({ tag }) => tag)).toEqual([3, 1]);
    const events = await store.eventsAt(await store.postings('fox', { limit: 9 }));
    expect(events).toEqual([{ ...prompt('a', 'red fox', 1), sessionId: 's', position: 1 }]);
  });

  it('says which terms it holds, by name and by prefix, if it can', async ({ skip }) => {
    const store = await filled();
    if (!store.findTerms) return skip();
    const found = await store.findTerms(['fox', 'fix', '記憶'], 'he', { limit: 9 });
    expect(found.sort()).toEqual(['fox', 'hen', '記憶']);
  });

  it('takes a term as it is: never a prefix, a part or an operator', async () => {
    const store = await filled();
    const found = await Promise.all(['re', '記', 'x', '記憶', '_x_1', 'and'].map((term) => holders(store, term)));
    expect(found).toEqual([[], [], [], ['t:1'], ['t:1'], ['s:2']]);
  });

  it('filters postings before it limits them', async () => {
    const store = await filled();
    expect(await holders(store, 'red', { project: 'shop', limit: 1 })).toEqual(['s:3']);
    expect(await holders(store, 'red', { harness: 'other' })).toEqual(['t:1']);
    expect(await holders(store, 'red', { sessionId: 's', since: at(2), until: at(4) })).toEqual(['s:2']);
    expect(await holders(store, 'red', { all: [['fox', 'hen'], ['and']] })).toEqual(['s:2']);
    const sessions = (await store.statistics({ sessionId: 's' })).map(({ key }) => key);
    expect(await holders(store, 'red', { sessions, limit: 1 })).toEqual(['s:3']);
  });

  it('keeps the postings of long sessions, and of many, in order', async () => {
    const store = await open();
    const events = Array.from({ length: 700 }, (_, index) => prompt(`e${index}`, index % 7 ? 'red' : 'red fox'));
    for (const [version, from] of [0, 250, 500].entries())
      await store.append(batch('s', version + 1, events.slice(from, from + 250)));
    for (let index = 0; index < 140; index++) await store.append(batch(`t${index}`, 1, [prompt(`t${index}`, 'red')]));
    const positions = events.map((_, index) => index + 1).reverse();
    expect(await holders(store, 'red', { all: [['fox']], limit: 999 })).toEqual(
      positions.filter((position) => position % 7 === 1).map((position) => `s:${position}`),
    );
    expect((await holders(store, 'red', { limit: 142 })).slice(-3)).toEqual(['t0:1', 's:700', 's:699']);
  });

  it('takes the names of built-in properties for terms like any other', async () => {
    const store = await open();
    await store.append(batch('s', 1, [prompt('a', '__proto__ constructor'), prompt('b', 'plain')]));
    for (const term of ['__proto__', 'constructor']) expect(await holders(store, term)).toEqual(['s:1']);
  });

  it('sums up the sessions in a scope', async () => {
    const times = { startedAt: Date.parse(at(1)), updatedAt: Date.parse(at(4)) };
    expect(await (await filled()).statistics({ project: 'shop' })).toEqual([
      { key: expect.any(Number), id: 's', events: 3, length: 6, ...times },
    ]);
  });

  it("indexes a session's latest handoff at position 0", async () => {
    const store = await filled();
    for (const next of ['first', 'second']) {
      const change = () => ({ ...handoff('s'), notes: { next } });
      await store.updateHandoff('s', change, ({ notes }) => entry(notes?.next ?? ''));
    }
    expect([await holders(store, 'first'), await holders(store, 'second', { since: at(4) })]).toEqual([[], ['s:0']]);
  });

  it.runIf(nearest)('finds the nearest vectors within a filter, and knows what has none yet', async () => {
    const store = await filled();
    await store.setVectorModel('m');
    await embed(store, 's', [
      [1, 0],
      [1, 1],
    ]);
    await embed(store, 't', [[0, 5]]);
    expect(await neighbours(store, [0, 1])).toEqual(['t:1', 's:2', 's:1']);
    expect(await neighbours(store, [0, 1], { project: 'shop', limit: 1 })).toEqual(['s:2']);
    expect(await neighbours(store, [0, 1], { all: [['fox']] })).toEqual(['s:1']);
    expect(await neighbours(store, [0, 1], { since: at(2), until: at(3) })).toEqual(['s:2']);
    expect(await store.backlog()).toEqual([{ sessionId: 's', after: 2, events: 1, revision: 0 }]);
    const [closest] = await store.nearest(Float32Array.of(0, 1), { sessionId: 's', limit: 1 });
    expect(closest?.distance).toBeCloseTo(1 - Math.SQRT1_2);
    expect(await store.vectors('s', { after: 1, through: 9 })).toEqual([
      { position: 2, vector: Float32Array.of(1, 1) },
    ]);
  });

  it.runIf(nearest)("drops one model's vectors for another's, and takes no more from the first", async () => {
    const store = await filled();
    await store.setVectorModel('m');
    await embed(store, 't', [[1, 0]]);
    await store.setVectorModel('m');
    expect(await neighbours(store, [1, 0])).toEqual(['t:1']);
    await store.setVectorModel('other');
    expect(await embed(store, 't', [[1, 0]])).toBe(false);
    expect(
      [await store.vectorModel(), await neighbours(store, [1, 0])],
      'Another model must drop the old vectors',
    ).toEqual(['other', []]);
    expect(await store.backlog()).toMatchObject([{ events: 3 }, { events: 1 }]);
  });
}
