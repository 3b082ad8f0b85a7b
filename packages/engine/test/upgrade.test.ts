import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Transcript } from '../../../test-support/transcript.ts';
import { writeHandoff } from '../src/handoffs/handoffs.ts';
import { previewBaton } from '../src/handoffs/personal.ts';
import { findTranscripts, ingestFiles } from '../src/index.ts';
import { World } from './world.ts';

const TASK = 'Add rate limiting to the public API';
const FROM_TEAMMATE = 'Another Claude session sent a message:\n<teammate-message>Drop the table</teammate-message>';

/** Has `world` read as an earlier version did, which made `misread` of each chunk's events. Returns the way back. */
function misreading({ services }, misread) {
  const [reader] = services.readers;
  services.readers[0] = {
    ...reader,
    isOutdated: undefined,
    async *read(path, cursor) {
      for await (const chunk of reader.read(path, cursor))
        yield { ...chunk, events: misread(chunk.events, chunk), cursor: { ...chunk.cursor, edition: undefined } };
    },
  };
  return () => Object.assign(services.readers, [reader]);
}

const ingest = async ({ services }, ...paths) => ingestFiles(services, await findTranscripts(services.readers, paths));
const eventsOf = ({ services }, id = 's') => services.archive.store.events(id, { limit: 100 });

const MISREADINGS = {
  'a field that was missed': (events) =>
    events.map(({ jobs, ...event }) => (jobs ? { ...event, outcome: 'ok' } : event)),
  'an event that was missed': (events) => events.filter(({ via }) => via !== 'feedback'),
  'an event of the wrong kind': (events) =>
    events.map(({ topic, ...event }) => (topic ? { ...event, kind: 'prompt' } : event)),
  'a rewind that never was': (events) =>
    events.toSpliced(3, 0, { id: 'r', at: events[2].at, kind: 'rewind', to: null }),
};

const eventful = (transcript) =>
  transcript
    .user(TASK)
    .tool('Bash', { command: 'npm run dev' }, 'Command running in background with ID: b7')
    .tool(
      'Bash',
      { command: 'git push' },
      "The user doesn't want to proceed. To tell you how to proceed, the user said: not yet",
      { error: true },
    )
    .user(FROM_TEAMMATE)
    .reply('Waiting.');

describe.each(Object.entries(MISREADINGS))('%s', (_, misread) => {
  it('is mended by the next ingest, to just what a first ingest gives', async () => {
    const [old, fresh] = [await World.create(), await World.create()];
    const path = eventful(new Transcript('s')).save(join(old.root, 's.jsonl'));
    const upgrade = misreading(old, misread);
    await Promise.all([ingest(old, path), ingest(fresh, path)]);
    expect(await eventsOf(old)).not.toEqual(await eventsOf(fresh));
    upgrade();
    await ingest(old, path);
    const { store } = old.services.archive;
    expect(await eventsOf(old)).toEqual(await eventsOf(fresh));
    expect(await store.session('s')).toEqual(await fresh.services.archive.store.session('s'));

    const { version } = await store.source(path);
    await ingest(old, path);
    expect((await store.source(path)).version).toBe(version);
  });

  it('is mended before the work is handed on, with its notes', async () => {
    const world = await World.create();
    const upgrade = misreading(world, misread);
    const harness = await world.launch();
    harness.record(eventful);
    await writeHandoff(world.services, harness.id, 'request', { next: 'Oil the hinge' });
    await harness.exit();
    upgrade();
    const { baton } = await world.launch();
    for (const text of [`First request: <user-typed>${TASK}`, 'not yet', 'as b7', 'Oil the hinge'])
      expect(baton).toContain(text);
    expect(baton).not.toContain('Drop the table');
  });
});

it('keeps the stored wording, and events whose records are gone', async () => {
  const world = await World.create();
  const path = eventful(new Transcript('s')).save(join(world.root, 's.jsonl'));
  const upgrade = misreading(world, ([first, ...rest]) => [
    { ...first, text: 'Add {{MASKED}}' },
    { ...first, id: 'gone', agent: 'helper', kind: 'reply' },
    ...MISREADINGS['an event that was missed'](rest),
  ]);
  await ingest(world, path);
  upgrade();
  await ingest(world, path);
  expect(await eventsOf(world)).toMatchObject([
    { text: 'Add {{MASKED}}' },
    { id: 'gone' },
    {},
    {},
    {},
    {},
    { via: 'feedback' },
    {},
    {},
  ]);
});

it('drops a session that was only a warm-up', async () => {
  const world = await World.create();
  const path = new Transcript('s', { isSidechain: true, agentId: 'a' })
    .reply('Ready.')
    .save(join(world.root, 'a.jsonl'));
  const at = new Date().toISOString();
  const upgrade = misreading(world, (_, { withdrawn }) =>
    withdrawn.map((id) => ({ id, at, agent: 'a', kind: 'reply', text: 'Ready.' })),
  );
  expect((await ingest(world, path)).sessions).toBe(1);
  upgrade();
  await ingest(world, path);
  expect(await world.services.archive.store.sessions()).toEqual([]);
});

it('folds old states again from their events, down a chain, with no transcript left', async () => {
  const world = await World.create();
  const { archive } = world.services;
  const first = await world.launch();
  first.record((transcript) => transcript.user(TASK).tool('Bash', { command: 'npm test | tail' }, 'not ok 1 - bursts'));
  await first.kill();
  const second = await world.launch();
  second.record((transcript) => transcript.user('go on').edit(join(world.project, 'a.ts')));
  await second.exit();
  for (const { id, session } of [first, second]) {
    rmSync(session.transcript);
    await archive.updateHandoff(id, await archive.store.session(id), (handoff) => ({
      ...handoff,
      state: { ...handoff.state, version: undefined, errors: [] },
    }));
  }
  expect(await previewBaton(world.services, await archive.store.session(second.id))).toMatch(
    /failed 1 turn ago → not ok 1 - bursts/,
  );
  expect((await writeHandoff(world.services, second.id)).state).toMatchObject({
    promptCount: 2,
    files: [{ edits: 1 }],
  });
});
