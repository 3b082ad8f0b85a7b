import { randomBytes } from 'node:crypto';
import { readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { openSqliteStore } from '@carryon/backend-sqlite';
import { expect, it } from 'vitest';
import { overwritePage, PAGE_BYTES, pagesOf } from '../../../test-support/damage.ts';
import { recoverStore, storeProblems } from '../../../test-support/recovery.ts';
import { Transcript } from '../../../test-support/transcript.ts';
import { Machine } from './machine.ts';

/** A long session between two short ones, of which the first has notes in its handoff. */
function archived() {
  const machine = new Machine().enter();
  const folder = join(machine.claudeDir, 'projects/any');
  const first = machine.talk(['Mend the otter feeder']);
  const long = new Transcript(undefined, { cwd: machine.project });
  for (let turn = 0; turn < 200; turn++) long.user(`Step ${turn}`).reply(randomBytes(500).toString('hex'));
  long.save(join(folder, 'long.jsonl'));
  const last = machine.talk(['Paint the walrus']);
  machine.json(['ingest']);
  machine.json(['handoff', '--session', first, '--next', 'Oil the hinge']);
  return {
    machine,
    first,
    last,
    long: long.sessionId,
    file: join(machine.carryonHome, 'store.db'),
    exported: () => machine.carryon(['export', '--all']).stdout,
    deleteTranscripts: () => rmSync(folder, { recursive: true }),
  };
}

it('finds nothing wrong with a sound store, and leaves it in place', async () => {
  const { file } = archived();
  const before = readFileSync(file);
  expect(await storeProblems()).toEqual([]);
  expect((await recoverStore()).setAside).toEqual([]);
  expect(readFileSync(file).equals(before)).toBe(true);
});

it.each([
  ['first page', () => 1],
  ['term index', (file) => pagesOf(file, 'terms_data')[0]],
  ['list of events', (file) => pagesOf(file, 'events')[2]],
])('gets everything back from a store with a ruined %s, with no transcript', async (_, pageIn) => {
  const { machine, file, first, exported, deleteTranscripts } = archived();
  const before = exported();
  deleteTranscripts();
  overwritePage(file, pageIn(file));
  const damaged = readFileSync(file);

  expect(await storeProblems()).not.toEqual([]);
  const { setAside, ...recovery } = await recoverStore();
  expect(recovery).toEqual({ salvaged: 404, reread: 0, incomplete: [], problems: [] });
  expect(readFileSync(setAside[0]).equals(damaged)).toBe(true);
  expect(statSync(dirname(setAside[0])).mode & 0o777).toBe(0o700);
  expect([await storeProblems(), exported()]).toEqual([[], before]);
  expect([machine.found('otter'), machine.found('hinge')]).toEqual([[first], [first]]);
});

it('keeps the events of sessions whose own rows are lost', async () => {
  const { machine, file, last, deleteTranscripts } = archived();
  deleteTranscripts();
  overwritePage(file, pagesOf(file, 'sessions')[0]);
  expect((await recoverStore()).salvaged).toBe(404);
  expect(machine.found('walrus')).toEqual([last]);
  expect(machine.carryon(['sessions']).stdout).toContain('Paint the walrus');
});

it('fills a gap from the transcript, in its place', async () => {
  const { file, exported } = archived();
  const before = exported();
  overwritePage(file, pagesOf(file, 'blocks')[12]);
  expect(await recoverStore()).toMatchObject({ salvaged: 4, reread: 400, incomplete: [] });
  expect(exported()).toBe(before);
});

it('takes no row from a page that is cut in two', async () => {
  const { file, exported } = archived();
  const ids = () => exported().match(/"id":"[^"]+"/g);
  const before = ids();
  const start = (pagesOf(file, 'events').at(-1) - 1) * PAGE_BYTES;
  const page = readFileSync(file).toString('latin1', start, start + PAGE_BYTES);
  truncateSync(file, start + [...page.matchAll(/[\da-f]{16}/g)].at(-1).index + 12);
  await recoverStore();
  expect(before).toEqual(expect.arrayContaining(ids()));
  expect(exported()).toContain('"Step 199"');
});

it('names a session that has lost events, and keeps the rest of it', async () => {
  const { file, long, exported, deleteTranscripts } = archived();
  deleteTranscripts();
  overwritePage(file, pagesOf(file, 'blocks')[12]);
  expect((await recoverStore()).incomplete).toEqual([long]);
  expect(exported()).toMatch(/"Step 0".*"Step 199"/s);
  expect(await storeProblems()).toEqual([]);
});

it.each([
  ['overwritten', (file) => writeFileSync(file, randomBytes(100_000))],
  ['emptied', (file) => truncateSync(file)],
])('brings back nothing that was forgotten, after the store was %s', async (_, ruin) => {
  const { machine, file, first, last } = archived();
  machine.json(['forget', '--session', first, '--yes']);
  machine.json(['forget', '--text', 'walrus', '--yes']);
  ruin(file);
  await recoverStore();
  machine.json(['ingest']);
  expect(['otter', 'walrus', 'paint'].map((word) => machine.found(word))).toEqual([[], [], [last]]);
});

it('names the remedy when a command meets the damage', () => {
  const { machine, file } = archived();
  overwritePage(file, pagesOf(file, 'sessions')[0]);
  expect(machine.carryon(['sessions'])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/store\.db is damaged: .* `carryon doctor --fix`/),
  });
});

it('finishes a recovery that was cut short', async () => {
  const { file, exported, deleteTranscripts } = archived();
  const before = exported();
  deleteTranscripts();
  overwritePage(file, 1);
  const [aside] = (await recoverStore()).setAside;
  for (const path of [file, join(dirname(aside), 'recovered')]) rmSync(path);
  expect(await storeProblems()).toEqual([expect.stringContaining('cut short')]);
  await recoverStore();
  expect([await storeProblems(), exported()]).toEqual([[], before]);
});

it('lets no process go on writing to the store that was set aside', async () => {
  const { file, first } = archived();
  overwritePage(file, pagesOf(file, 'terms_data')[0]);
  const stale = await openSqliteStore(file);
  await recoverStore();
  await expect(stale.updateHandoff(first, (handoff) => handoff)).rejects.toMatchObject({ code: 'store-replaced' });
  await stale.close();
  expect(await storeProblems()).toEqual([]);
});
