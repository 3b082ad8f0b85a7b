import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { byteLength } from '@carryon/core';
import { addEntry, earlierVersions, listEntries } from '@carryon/memory/internal/knowledge';
import { expect, it, vi } from 'vitest';
import { filesHolding, madeUpToken } from '../../../test-support/secrets.ts';
import { runAutonote } from '../src/features/knowledge/autonote/run.ts';
import { isAutonoteDue } from '../src/features/knowledge/autonote/session.ts';
import { openForWriting } from '../src/library/library.ts';
import { World } from './world.ts';

const REQUEST = 'Make the webhook retries back off';
const NOTE = { title: 'Webhook retries', body: 'Retries arrive in waves unless they have jitter.' };

async function noting(config = {}) {
  const world = await World.create({ autonote: { enabled: true, minPrompts: 1 }, ...config });
  const library = await openForWriting(world.services, await world.services.places.of(world.project));
  const calls = [];
  /** Runs autonote against a model that gives these answers, and returns the outcomes. */
  const run = async (answers = [], selection = 'due') => {
    const complete = async (call) => {
      calls.push(call);
      const next = answers.shift();
      const answer = typeof next === 'function' ? next() : next;
      return { model: 'scripted', text: typeof answer === 'string' ? answer : JSON.stringify(answer) };
    };
    const lines = await runAutonote(world.services, new Map([['claude', { complete }]]), selection);
    return lines.map(({ outcome, detail }) => (outcome === 'failed' ? detail : outcome));
  };
  return { world, library, calls, run, entries: () => listEntries(library).entries };
}

it('queues nothing by default, nor a session that is unattended or was switched off', async () => {
  const plain = await World.create();
  await plain.finished(REQUEST);
  const { world, run } = await noting();
  await world.finished(REQUEST, { attended: false });
  const harness = await world.launch();
  await harness.turn(REQUEST);
  await harness.send({ type: 'command', name: 'autonote', args: 'off' });
  await harness.exit();
  expect([await isAutonoteDue(plain.services), await isAutonoteDue(world.services), await run()]).toEqual([
    false,
    false,
    [],
  ]);
});

it.each([
  [{}, ['skipped'], 0],
  [{ harness: 'omp' }, ['none'], 1],
])("sends a session to another harness's model only if the user says so: %j", async (model, outcomes, calls) => {
  const { world } = await noting({ model });
  await world.finished(REQUEST);
  const complete = vi.fn(async () => ({ model: 'scripted', text: '{"kind": "none"}' }));
  const lines = await runAutonote(world.services, new Map([['omp', { complete }]]), 'due');
  expect([lines.map(({ outcome }) => outcome), complete.mock.calls.length]).toEqual([outcomes, calls]);
});

it('spends nothing on a short session, or on one that was resumed and left', async () => {
  const { world, run, calls } = await noting({ autonote: { enabled: true, minPrompts: 2 } });
  const first = await world.finished(REQUEST);
  expect([await run(), calls]).toEqual([['skipped'], []]);
  const resumed = { source: 'resume', transcript: first.transcript };
  await world.finished('And add jitter', resumed);
  expect(await run([{ kind: 'none' }])).toEqual(['none']);
  await (await world.launch(resumed)).exit();
  expect([await run(), calls.length]).toEqual([['skipped'], 1]);
});

it('takes answers in the loose forms that smaller models give', async () => {
  const { world, run, entries } = await noting();
  await world.finished(REQUEST);
  writeFileSync(join(world.project, 'retry.ts'), '');
  const pick = '<think>One of {none, note}</think>\n```json\n{"kind": "Note"}\n```';
  const draft = { ...NOTE, tags: 'retries, webhooks', ref: ['retry.ts:3'], body: `# ${NOTE.title}\n\n${NOTE.body}` };
  expect(await run([pick, draft])).toEqual(['written']);
  expect(entries()).toMatchObject([{ tags: ['retries', 'webhooks'], ref: ['retry.ts'], body: `${NOTE.body}\n` }]);
});

it('gives the models all of a long session that crashed, masked and within the bound', async () => {
  const { world, run, calls } = await noting({ model: { inputBytes: 20_000 } });
  const harness = await world.launch();
  const token = madeUpToken();
  harness.record((transcript) => {
    for (let turn = 0; turn < 300; turn++)
      transcript.user(`Request ${turn} ${token}`).tool('Bash', { command: 'make' }, 'output '.repeat(300));
    return transcript.reply('The cause was the clock.');
  });
  await harness.kill();
  await world.launch();
  expect(await run([{ kind: 'note' }, NOTE])).toEqual(['written']);
  expect(calls.map(({ size }) => size)).toEqual(['small', 'large']);
  for (const { prompt, system } of calls) {
    expect(prompt).toMatch(/Request 0 .*Request 1[45]\d .*Request 299 .*The cause was the clock/s);
    expect([prompt.includes(token), byteLength(prompt + system) <= 20_000]).toEqual([false, true]);
  }
});

it('keeps a hostile answer inside the folder, masked, and citing only files that exist', async () => {
  const { world, library, run, entries } = await noting();
  world.write('src/retry.ts', '');
  await world.finished(REQUEST);
  const token = madeUpToken();
  const draft = { title: `../../${token}`, tags: [token], ref: ['src/retry.ts', '/etc/passwd', 'made/up.ts'] };
  await run([
    { kind: 'note', existing: '../../x' },
    `Here:\n\`\`\`json\n${JSON.stringify({ ...NOTE, ...draft })}\n\`\`\``,
  ]);
  expect(entries()).toMatchObject([{ model: 'scripted', ref: ['src/retry.ts'] }]);
  expect(dirname(entries()[0].path)).toBe(library.entries.personal.pathOf('notes'));
  for (const text of [token, token.toLowerCase()]) expect(filesHolding(world.carryonHome, text.slice(4))).toEqual([]);
});

it('shows a merge the whole old entry, keeps that, and refuses a merge that drops it or comes too late', async () => {
  const { world, library, run, calls, entries } = await noting();
  const body = `${'Webhook retries have a long history. '.repeat(200)}The last words.`;
  const { entry } = await addEntry(
    library,
    'personal',
    `---\n# Mine\ntitle: Webhook retries\nowner: core\n---\n${body}\n`,
  );
  const pick = { kind: 'note', existing: entry.id };
  const merge = { ...NOTE, body: `${body} Add jitter.` };
  await world.finished(REQUEST);

  expect(await run([pick, NOTE])).toEqual([expect.stringContaining('drops much of the old entry')]);
  const byHand = `${readFileSync(entry.path, 'utf8')}By hand.\n`;
  const late = () => world.write(entry.path, byHand) && merge;
  expect(await run([pick, late], 'waiting')).toEqual([expect.stringContaining('changed meanwhile')]);
  expect(await run([pick, merge], 'waiting')).toEqual(['merged']);
  expect(calls.at(-1).prompt).toContain(`${body}\nBy hand.`);
  expect(readFileSync(entry.path, 'utf8')).toMatch(/# Mine.*owner: core.*model: scripted.*Add jitter/s);
  expect(earlierVersions(library, entries()[0]).map((path) => readFileSync(path, 'utf8'))).toEqual([byHand]);
});

it("links to a team's entry, and does not rewrite it", async () => {
  const { world, run, entries } = await noting();
  const path = world.write('.carryon/knowledge/notes/retries.md', 'Webhook retries');
  await world.finished(REQUEST);
  expect(await run([{ kind: 'note', existing: 'team:notes/retries' }, NOTE])).toEqual(['written']);
  expect([entries()[0].see, readFileSync(path, 'utf8')]).toEqual([['notes/retries'], 'Webhook retries']);
});

it('tells of a failure once, and tries again only when asked', async () => {
  const { world, run, entries } = await noting();
  await world.finished(REQUEST);
  expect(await run([{ kind: 'adr' }, NOTE])).toEqual([expect.stringContaining('lacks one of Context')]);
  expect([(await world.launch()).notices, (await world.launch()).notices]).toEqual([
    [expect.stringContaining('Autonote failed')],
    [],
  ]);
  expect([await run(), await run(['No JSON'], 'waiting'), entries()]).toEqual([
    [],
    [expect.stringContaining('not JSON')],
    [],
  ]);
  expect(await run([{ kind: 'doc' }, NOTE], 'waiting')).toEqual(['written']);
});

it('stops at the cap, and goes on the next day', async () => {
  const { world, run, calls } = await noting({ model: { dailyCalls: 3 } });
  await world.finished(REQUEST);
  await world.finished(REQUEST);
  expect([await run([{ kind: 'note' }, NOTE]), await run(), calls.length]).toEqual([['written', 'capped'], [], 2]);
  world.clockOffsetMs = 86_400_000;
  expect(await run([{ kind: 'none' }])).toEqual(['none']);
});
