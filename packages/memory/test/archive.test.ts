import { fold, renderBaton } from '@carryon/core';
import { describe, expect, it } from 'vitest';
import { foldSession } from '../src/index.ts';
import { addSession, at, command, openArchive, place, prompt, readerOf } from './support.ts';

it('masks every write: events, the title, the branch, the cursor, handoffs and receipts', async () => {
  const archive = await openArchive((value) => JSON.parse(JSON.stringify(value).replaceAll('hunter2', 'MASKED')));
  await archive.ingest(readerOf([prompt('a', 'use hunter2')], { branch: 'hunter2' }), '/t');
  await archive.updateHandoff('s', place, () => ({ notes: { next: 'hunter2' } }));
  await archive.addReceipt({ from: 's', to: 't', text: 'hunter2' }, place);
  const { store } = archive;
  const rows = await Promise.all([
    store.events('s', { limit: 9 }),
    store.session('s'),
    store.source('/t'),
    store.handoff('s'),
    store.receipts({}),
  ]);
  expect(JSON.stringify(rows).match(/hunter2|MASKED/g)).toEqual(Array(6).fill('MASKED'));
});

it('stores nothing and keeps its place when masking fails', async () => {
  let isBroken = true;
  const archive = await openArchive((value) => {
    if (isBroken && value.id === 'b') throw new Error('no shield');
    return value;
  });
  const reader = readerOf([prompt('a'), prompt('b')]);
  await expect(archive.ingest(reader, '/t')).rejects.toThrow('no shield');
  expect((await archive.store.session('s')).events).toBe(1);
  isBroken = false;
  expect((await archive.ingest(reader, '/t')).events).toBe(1);
});

it('stores each event once when two ingests race', async () => {
  const archive = await openArchive();
  const reader = readerOf(Array.from({ length: 20 }, (_, index) => prompt(`e${index}`)));
  const [one, other] = await Promise.all([archive.ingest(reader, '/t'), archive.ingest(reader, '/t')]);
  expect([one.events + other.events, (await archive.store.session('s')).events]).toEqual([20, 20]);
});

it('never archives its own injections', async () => {
  const archive = await openArchive();
  const baton = renderBaton({ state: fold([prompt('old')]) });
  await archive.ingest(readerOf([prompt('a', `See ${baton} above`), prompt('b', baton)]), '/t');
  expect((await archive.store.events('s', { limit: 9 })).map(({ text }) => text)).toEqual(['See  above']);
});

it('folds on from a saved state, and starts again after a rewind', async () => {
  const archive = await openArchive();
  const events = [prompt('a'), prompt('b')];
  const foldAfter = async (more, saved) => {
    events.push(...more);
    await archive.ingest(readerOf(events), '/t');
    return foldSession(archive.store, 's', { saved });
  };
  const second = await foldAfter([prompt('c')], await foldAfter([]));
  expect(second.state.prompts.map(({ id }) => id)).toEqual(['a', 'b', 'c']);
  const third = await foldAfter([{ id: 'r', at, kind: 'rewind', to: 'a' }, prompt('d')], second);
  expect(third.state.prompts.map(({ id }) => id)).toEqual(['a', 'd']);
});

describe('with two harnesses that use the same ids', () => {
  const sessionOf = (harness) => ({
    ...readerOf([prompt('a', `Asked in ${harness}`), ...command('b', 'ls'), { id: 'c', at, kind: 'rewind', to: 'a' }]),
    harness,
  });
  const stored = async ({ store }) => (await store.sessions()).map((s) => `${s.id} ${s.events} ${s.title}`).sort();

  it('keeps both sessions whole and apart', async () => {
    const archive = await openArchive();
    for (const harness of ['one', 'two', 'one', 'two']) await archive.ingest(sessionOf(harness), `/${harness}`);
    expect(await stored(archive)).toEqual(['s 4 Asked in one', 's@two 4 Asked in two']);
    const [asked, call, result, rewind] = await archive.store.events('s@two', { limit: 9 });
    expect([result.call, rewind.to]).toEqual([call.id, asked.id]);
  });

  it.each([
    [['s'], ['s@two 4 Asked in two']],
    [['s@two'], ['s 4 Asked in one']],
    [['s', 's@two'], []],
  ])('forgets only %s, for good', async (ids, left) => {
    const archive = await openArchive();
    for (const harness of ['one', 'two']) await archive.ingest(sessionOf(harness), `/${harness}`);
    await archive.forgetSessions(ids);
    for (const harness of ['one', 'two']) await archive.ingest(sessionOf(harness), `/${harness}-copy`);
    expect(await stored(archive)).toEqual(left);
  });

  it('adds a transcript to what another tool recorded of the same session', async () => {
    const archive = await openArchive(undefined, { isHarness: (name) => name !== 'tool' });
    await addSession(archive, 's', [prompt('imported')], { harness: 'tool' });
    expect((await archive.ingest(sessionOf('one'), '/one')).sessions).toEqual(['s']);
  });
});
