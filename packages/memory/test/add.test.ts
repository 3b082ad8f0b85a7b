import { asInjection } from '@carryon/core';
import { describe, expect, it } from 'vitest';
import { foldSession } from '../src/index.ts';
import { at, openArchive, place, prompt, readerOf } from './support.ts';

const session = (id) => ({ id, harness: 'mine', ...place });
const eventsOf = (archive, id) => archive.store.events(id, { limit: 99 });

describe('an id that another session has', () => {
  const work = (name) => [
    prompt('1', `Write the ${name} module for the shop`),
    { id: '2', at, kind: 'call', tool: 'write', action: { type: 'edit', paths: [`${name}.ts`] } },
    { id: '3', at, kind: 'result', call: '2', outcome: 'ok', text: '' },
    prompt('4', 'Now delete it all again'),
    { id: '5', at, kind: 'rewind', to: '3' },
  ];

  it.each([
    ['at once', (events) => [events]],
    ['one by one', (events) => events.map((event) => [event])],
  ])('is kept, once, with what refers to it, when events come %s', async (_, batches) => {
    const archive = await openArchive();
    for (const name of ['cart', 'tax', 'tax'])
      for (const batch of batches(work(name))) await archive.add(session(name), batch);
    const { state } = await foldSession(archive.store, 'tax');
    expect(await eventsOf(archive, 'tax')).toHaveLength(5);
    expect(state.prompts.map(({ text }) => text)).toEqual(['Write the tax module for the shop']);
    expect(state.files).toMatchObject([{ path: 'tax.ts', edits: 1 }]);
  });

  it('is kept when the sessions add it at the same time', async () => {
    const archive = await openArchive();
    const added = await Promise.all(['a', 'b', 'c'].map((id) => archive.add(session(id), [prompt('1')])));
    expect(added).toEqual([1, 1, 1]);
  });

  it("is kept from a transcript too, unless it is a fork's copy", async () => {
    const archive = await openArchive();
    await archive.ingest(readerOf([prompt('1'), prompt('2')]), '/first');
    const later = { ...prompt('2', 'Something else'), at: '2026-02-01T00:00:00.000Z' };
    await archive.ingest(readerOf([prompt('1'), later], { id: 'fork' }), '/fork');
    expect(await eventsOf(archive, 'fork')).toMatchObject([{ id: 'fork:2', text: 'Something else' }]);
  });
});

it('stores a time with an offset in UTC', async () => {
  const archive = await openArchive();
  await archive.add(session('s'), [{ ...prompt('1'), at: '2026-03-01T09:00:00+02:00' }]);
  expect(await eventsOf(archive, 's')).toMatchObject([{ at: '2026-03-01T07:00:00.000Z' }]);
});

it.each([
  [{ at: Date.now() }, 'at'],
  [{ at: new Date() }, 'at'],
  [{ at: 'March 1' }, 'at'],
  [{ at: undefined }, 'at'],
  [{ kind: 'message' }, 'kind'],
  [{ id: 2 }, 'id'],
  [{ text: [{ type: 'text', text: 'Hello' }] }, 'text'],
  [{ kind: 'result', call: '1', outcome: 'success' }, 'outcome'],
])('refuses an event with %j, names the field, and stores nothing', async (fields, name) => {
  const archive = await openArchive();
  await expect(archive.add(session('s'), [prompt('1'), { ...prompt('2'), ...fields }])).rejects.toMatchObject({
    code: 'event-invalid',
    message: expect.stringContaining(`Event 2 of 2 has an unfit \`${name}\``),
  });
  expect(await archive.store.session('s')).toBeUndefined();
});

it('refuses a session with no project', async () => {
  const adding = (await openArchive()).add({ id: 's', harness: 'mine' }, [prompt('1')]);
  await expect(adding).rejects.toMatchObject({ code: 'session-invalid', message: expect.stringContaining('project') });
});

it('leaves out a prompt that is only an injection', async () => {
  const archive = await openArchive();
  await archive.add(session('s'), [prompt('1', `${asInjection('Old work')}\n`)]);
  await archive.add(session('s'), [prompt('2', 'Add tax')]);
  expect(await archive.store.session('s')).toMatchObject({ title: 'Add tax', prompts: 1, events: 1 });
});
