import type { Revision, Store } from '@carryon/core';
import { expect, it } from 'vitest';
import { batch, entry, handoff, prompt, receipt, run } from './samples.ts';
import { embed, holders, neighbours } from './search-cases.ts';

export function forgetCases(open: () => Promise<Store>, nearest: boolean): void {
  it('revises events with their terms and vectors, and refuses vectors of the old text', async () => {
    const store = await open();
    await store.append(batch('s', 1, [prompt('a', 'kept'), prompt('b', 'old words')]));
    await store.setVectorModel('m');
    await embed(store, 's', [[1], [1]]);
    await store.reviseEvents('s', [2], ({ id }) => ({ event: prompt(id, 'new'), entry: entry('new') }));
    await store.purge();
    expect(await store.events('s', { limit: 9 })).toMatchObject([{ text: 'kept' }, { id: 'b', text: 'new' }]);
    expect(
      [await holders(store, 'old'), await holders(store, 'new')],
      'A revised event must be found by its new terms alone',
    ).toEqual([[], ['s:2']]);
    expect(await store.statistics({})).toMatchObject([{ length: 2 }]);
    expect(await embed(store, 's', [[1], [1]])).toBe(false);
    expect(await store.vectors('s', { after: 0, through: 2 })).toMatchObject([{ position: 1 }]);
    expect(await store.backlog()).toMatchObject([{ after: 1, events: 1 }]);
  });

  it("replaces a session's events and keeps its other records, if it can do so at all", async ({ skip }) => {
    const store = await open();
    if (!store.replaceEvents) return skip();
    await store.append(batch('s', 1, [prompt('a', 'kept'), prompt('b', 'old')], { title: 'old' }));
    await store.addReceipt(receipt('s', 't'));
    const better = batch('s', 1, [prompt('c', 'new'), prompt('a', 'kept'), prompt('d', 'more')], { title: 'new' });
    expect(await store.replaceEvents(better, 1)).toBe('conflict');
    expect(await store.replaceEvents({ ...better, tombstones: 1 }, 2)).toBe('conflict');
    expect(await store.replaceEvents(better, 2)).toBeUndefined();
    expect(await store.events('s', { limit: 9 })).toMatchObject([{ id: 'c' }, { id: 'a', position: 2 }, { id: 'd' }]);
    expect(
      [await holders(store, 'old'), await holders(store, 'kept')],
      'Only the events that were kept may be found',
    ).toEqual([[], ['s:2']]);
    expect(await store.session('s')).toMatchObject({ title: 'new', events: 3, prompts: 3 });
    expect(await store.receipts({ from: 's' })).toHaveLength(1);
    await store.replaceEvents(batch('s', 1, []), 3);
    expect(await store.sessions()).toEqual([]);
  });

  it("revises a session's other records, and stops a writer that still has the old cursor", async () => {
    const store = await open();
    await store.append(batch('s', 1, [prompt('a')], { title: 'old' }));
    await store.append(batch('empty', 1, []));
    await store.addReceipt(receipt('s', 't'));
    const revision: Revision = {
      facts: (facts) => ({ ...facts, title: 'new' }),
      cursor: () => 'new',
      receipt: (each) => ({ ...each, text: 'new' }),
    };
    expect(
      [await store.reviseRecords('s', revision), await store.reviseRecords('s', revision)],
      'It must count the records that changed, and none the second time',
    ).toEqual([3, 0]);
    expect(await store.reviseRecords(undefined, revision)).toBe(1);
    expect(await store.session('s')).toMatchObject({ title: 'new' });
    expect(await store.receipts({})).toMatchObject([{ text: 'new' }]);
    expect(await store.source('/transcripts/empty')).toMatchObject({ cursor: 'new' });
    expect(await store.append(batch('s', 2, [prompt('b')]))).toBe('conflict');
  });

  it("buries all of one session, and nothing of another's", async () => {
    const store = await open();
    await store.setVectorModel('m');
    for (const id of ['before', 's', 'after']) {
      await store.append(batch(id, 1, [prompt(`${id}-1`, 'word')]));
      await store.updateHandoff(id, () => handoff(id));
      await store.addReceipt(receipt(id, id));
      await store.putRun(run(id, 0));
      await embed(store, id, [[1]]);
    }
    await store.bury({ type: 'session', sessionId: 's' });
    const left = [store.session('s'), store.handoff('s'), store.run('s'), store.source('/transcripts/s')];
    expect((await Promise.all(left)).filter(Boolean)).toEqual([]);
    expect(
      [await store.findEvents('s-', 9), await store.receipts({ from: 's' })],
      'A buried session must leave no event and no receipt',
    ).toEqual([[], []]);
    expect(await holders(store, 'word')).toEqual(['after:1', 'before:1']);
    if (nearest) expect(await neighbours(store, [1])).toEqual(['after:1', 'before:1']);
    expect(await store.totals()).toMatchObject({ sessions: 2, events: 2, handoffs: 2 });
  });

  it('refuses a batch from a writer that has not seen every tombstone', async () => {
    const store = await open();
    const other = await open();
    await other.bury({ type: 'session', sessionId: 'a' });
    await other.bury({ type: 'session', sessionId: 'b' });
    expect(await store.tombstones(1)).toEqual([{ type: 'session', sessionId: 'b' }]);
    expect(await store.append({ ...batch('s', 1, [prompt('a')]), tombstones: 1 })).toBe('conflict');
    expect(await store.append({ ...batch('s', 1, [prompt('a')]), tombstones: 2 })).toBe(1);
  });
}
