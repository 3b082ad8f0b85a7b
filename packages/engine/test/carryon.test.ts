import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { claudeHarness } from '@carryon/adapter-claude';
import { openSqliteStore, sqliteFiles } from '@carryon/backend-sqlite';
import { textsOf } from '@carryon/core/client';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { madeUpToken } from '../../../test-support/secrets.ts';
import { Transcript } from '../../../test-support/transcript.ts';
import { createCarryon } from '../src/index.ts';

const SPOOL_METHODS = ['unsent', 'markSent', 'forgetSent', 'exchanged', 'markExchanged'];

/** A store that has the Store port's methods and no others. */
async function plainStore(scratch) {
  const store = await openSqliteStore(join(scratch.root, 'elsewhere.db'));
  return new Proxy(store, {
    has: (target, name) => !SPOOL_METHODS.includes(name) && name in target,
    get: (target, name) => (SPOOL_METHODS.includes(name) ? undefined : target[name]?.bind(target)),
  });
}

function embedded(scratch, options = {}) {
  const problems = [];
  const carryon = createCarryon({
    home: scratch.carryonHome,
    env: scratch.env,
    cwd: scratch.project,
    store: sqliteFiles,
    harnesses: [claudeHarness()],
    onProblem: (problem) => problems.push(problem),
    ...options,
  });
  onTestFinished(carryon.close);
  return { carryon, problems };
}

function talked(scratch, request, cwd = scratch.project) {
  const transcript = new Transcript(undefined, { cwd }).user(request).reply('Done.');
  const path = join(scratch.claudeDir, 'projects/p', `${transcript.sessionId}.jsonl`);
  transcript.save(path);
  return { id: transcript.sessionId, transcript: path, cwd, attended: true };
}

const attach = (carryon) =>
  carryon.connect({ harness: 'claude', mode: 'test', pid: process.pid, effects: ['inject', 'notify', 'reply'] });

describe.each([
  ["a backend's files", () => sqliteFiles],
  ['any store', plainStore],
])('with %s', (_, storeFor) => {
  it('reads, searches, hands off, keeps notes and forgets, with no secret in any answer', async () => {
    const scratch = new Scratch();
    const { carryon, problems } = embedded(scratch, { store: storeFor(scratch) });
    const secret = madeUpToken();
    const { id } = talked(scratch, `Mend the otter feeder with ${secret}`);

    expect(await carryon.data.ingest()).toMatchObject({ sessions: 1, events: 2 });
    await carryon.handoffs.write({ notes: { next: 'Oil the hinge' } });
    await carryon.notes.create({ title: 'Otters', text: `They need ${secret}.` });
    const { hits } = await carryon.history.search('otter');
    const baton = await (await carryon.handoffs.find(id)).baton();
    const answer = await carryon.tools.run('search', { query: 'feeder' });
    expect(hits.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['note', 'prompt']));
    expect(baton).toContain('Oil the hinge');
    expect(answer.text).toContain('{{GITHUB_TOKEN_');
    expect(JSON.stringify([hits, baton, answer])).not.toContain(secret);

    expect(await carryon.forget.session(id, { confirm: async () => false })).toMatchObject({ isDone: false });
    expect((await carryon.status()).store.sessions).toBe(1);
    await carryon.forget.session(id);
    await carryon.data.ingest();
    expect([await carryon.history.sessions(), problems]).toEqual([[], []]);
  });

  it('gives a live session its baton after compaction', async () => {
    const scratch = new Scratch();
    const { carryon } = embedded(scratch, { store: storeFor(scratch) });
    const session = talked(scratch, 'Mend the otter feeder');
    const effects = await attach(carryon).dispatch({ type: 'start', source: 'compaction', session });
    expect(textsOf(effects, 'inject')).toEqual([expect.stringContaining('Mend the otter feeder')]);
  });
});

it('touches no file until it is asked, and refuses work once it is closed', async () => {
  const scratch = new Scratch();
  const { carryon } = embedded(scratch);
  await carryon.close();
  await carryon.close();
  await expect(carryon.history.search('otter')).rejects.toMatchObject({ code: 'closed' });
  expect(existsSync(scratch.carryonHome)).toBe(false);
});

it('closes a store that it was given, even if it never used it', async () => {
  const scratch = new Scratch();
  const store = await openSqliteStore(join(scratch.root, 'elsewhere.db'));
  await embedded(scratch, { store }).carryon.close();
  await expect(store.totals()).rejects.toThrow();
});

it("says what needs a backend's files, and makes no store of its own beside a given one", async () => {
  const scratch = new Scratch();
  const { carryon } = embedded(scratch, { store: plainStore(scratch) });
  await expect(carryon.data.backup('copy')).rejects.toMatchObject({ code: 'store-unfit' });
  expect((await carryon.history.stats()).bytes).toBe(0);
  expect(existsSync(carryon.home.storeFile)).toBe(false);
});

it('answers for another folder, with paths from there', async () => {
  const scratch = new Scratch();
  const { carryon } = embedded(scratch);
  const other = join(scratch.root, 'other');
  scratch.write('../other/token.txt', madeUpToken());
  talked(scratch, 'Paint the walrus', other);
  await carryon.data.ingest();
  expect((await carryon.history.search('walrus')).hits).toEqual([]);
  expect((await carryon.in('../other').history.search('walrus')).hits).toHaveLength(1);
  expect((await carryon.in(other).shield.scan(['token.txt'])).findings).toHaveLength(1);
});

it('heeds a changed setting at once, and stops at a broken file while its sessions go on', async () => {
  const scratch = new Scratch();
  const { carryon } = embedded(scratch);
  await carryon.status();
  await carryon.settings.set('memory.exclude', [scratch.project]);
  const session = talked(scratch, 'Mend the otter feeder');
  expect((await carryon.data.ingest()).events).toBe(0);

  scratch.write(carryon.home.configFile, '{');
  await expect(carryon.status()).rejects.toMatchObject({ code: 'config-invalid' });
  const effects = await attach(carryon).dispatch({ type: 'start', source: 'compaction', session });
  expect(textsOf(effects, 'inject')).toHaveLength(1);
});

it('lists every command in its help, and has a skill for each', async () => {
  const scratch = new Scratch();
  const session = talked(scratch, 'Hello');
  const effects = await attach(embedded(scratch).carryon).dispatch({
    type: 'command',
    name: 'help',
    args: '',
    session,
  });
  const names = [...textsOf(effects, 'reply')[0].matchAll(/^\/carryon:(\w+)/gm)].map(([, name]) => name);
  expect(names).toEqual(readdirSync(new URL('../../adapter-claude/plugin/skills', import.meta.url)).sort());
});

describe('jobs', () => {
  it('that have work left are seen in the status, and one that must outlive the harness gets a process', async () => {
    const scratch = new Scratch();
    const detach = vi.fn();
    const { carryon } = embedded(scratch, { detach });
    await carryon.settings.set('autonote.enabled', true);
    await carryon.settings.set('memory.embedder', { type: 'local', model: 'never-loaded' });
    const session = talked(scratch, 'Mend the otter feeder');
    await attach(carryon).dispatch({ type: 'end', reason: 'exit', session });

    expect(detach).toHaveBeenCalledWith('autonote', scratch.project);
    expect((await carryon.status()).jobs).toEqual(
      expect.arrayContaining([
        { name: 'embedding', title: 'Embedding', left: expect.stringContaining('2 events to go') },
        { name: 'autonote', title: 'Autonote', left: expect.stringContaining('1 session to go') },
      ]),
    );
  });
});

describe('a slip in plain JavaScript', () => {
  it.each([
    [undefined, 'not an object'],
    [{}, '`store`'],
    [{ store: 'a.db' }, '`store`'],
    [{ store: openSqliteStore }, '`store`'],
    [{ store: sqliteFiles, hom: 'x' }, '"hom"'],
    ...['', '~/x', new URL('file:///x')].map((home) => [{ store: sqliteFiles, home }, '`home`']),
    ...[['claude'], [claudeHarness]].map((harnesses) => [{ store: sqliteFiles, harnesses }, '`harnesses`']),
  ])('in the options %j is named', (options, cause) => {
    expect(() => createCarryon(options)).toThrow(cause);
  });

  it('in a call is named, and removes nothing', async () => {
    const scratch = new Scratch();
    const { carryon } = embedded(scratch, { now: () => new Date('2099-01-01') });
    talked(scratch, 'Mend the otter feeder');
    await carryon.data.ingest();
    for (const [call, cause] of [
      [() => carryon.forget.olderThan('1d', { dryrun: true }), '"dryrun"'],
      [() => carryon.data.ingest('/some/path'), 'not an object'],
      [() => carryon.history.search({ query: 'otter' }), 'not a string'],
      [() => carryon.history.search('otter', { limit: -1 }), 'limit'],
      [() => carryon.history.serch('otter'), '"serch"'],
      [() => carryon.notes.create({ title: 'Otters', body: 'Wet' }), '"body"'],
    ])
      await expect(call()).rejects.toMatchObject({ code: 'usage', message: expect.stringContaining(cause) });
    expect(await carryon.history.sessions()).toHaveLength(1);
    expect(JSON.parse(JSON.stringify(carryon)).cwd).toBe(scratch.project);
  });
});

it('lets the calls that are running finish before it closes', async () => {
  const scratch = new Scratch();
  const { carryon } = embedded(scratch);
  talked(scratch, 'Mend the otter feeder');
  const calls = [carryon.data.ingest(), carryon.data.watch({ signal: new AbortController().signal, onRead() {} })];
  await carryon.close();
  await Promise.all(calls);
  expect(await embedded(scratch).carryon.history.sessions()).toHaveLength(1);
});

it('masks the bytes of a text, and leaves those of an image', async () => {
  const { shield } = embedded(new Scratch()).carryon;
  const bytes = Buffer.from(`T=${madeUpToken()}`);
  const image = Buffer.concat([Buffer.from([0xff, 0xd8]), bytes]);
  const [masked, asJson, kept] = await shield.mask([bytes, bytes.toJSON(), image]);
  for (const each of [masked, Buffer.from(asJson.data)]) expect(String(each)).toMatch(/^T=\{\{GITHUB_TOKEN_/);
  expect(kept).toBe(image);
});

it("keeps an added harness's hooks when the rest of the settings is broken", async () => {
  const scratch = new Scratch();
  const { carryon } = embedded(scratch);
  const module = scratch.write(
    'mine.mjs',
    "export default { name: 'mine', title: 'Mine', declarations: [], reader() {} };",
  );
  scratch.write(carryon.home.configFile, `${JSON.stringify({ harnesses: [module] })} oops`);
  expect((await carryon.harnesses.named('mine')).title).toBe('Mine');
});

it('passes over a transcript that its harness deletes during an ingest, and counts all that the store takes', async () => {
  const scratch = new Scratch();
  const { carryon } = embedded(scratch);
  const [, gone] = ['Feed the otters', 'Paint the walrus'].map((request) => talked(scratch, request));
  const report = await carryon.data.ingest({ onProgress: () => rmSync(gone.transcript, { force: true }) });
  expect(report).toMatchObject({ files: 1, problems: [] });
  expect((await carryon.history.stats()).bytes).toBeGreaterThan(statSync(carryon.home.storeFile).size);
});
