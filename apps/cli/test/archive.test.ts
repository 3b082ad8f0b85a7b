import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { CLI, Scratch } from '../../../test-support/scratch.ts';
import { Transcript } from '../../../test-support/transcript.ts';

const REQUEST = 'Add rate limiting to the public API';

function withSession(scratch = new Scratch(), request = REQUEST) {
  const transcript = new Transcript(undefined, { cwd: scratch.project })
    .user(request)
    .edit(join(scratch.project, 'limiter.ts'));
  const id = transcript.sessionId;
  return { scratch, transcript, id, path: transcript.save(join(scratch.claudeDir, 'projects/p', `${id}.jsonl`)) };
}

describe('latest', () => {
  it('shows a sample when there are no sessions, and the latest baton when there are', () => {
    const scratch = new Scratch();
    expect(scratch.carryon(['latest'])).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('sample'),
      stdout: expect.stringContaining('## Files edited'),
    });
    withSession(scratch);
    expect(scratch.carryon(['latest']).stdout).toContain(REQUEST);
  });
});

describe('ingest', () => {
  it("reads what it finds, with a named file's subagents, and adds nothing the second time", () => {
    const { scratch, id, path } = withSession();
    new Transcript(id, { isSidechain: true, agentId: 'a1' })
      .edit('/elsewhere/b.ts')
      .save(path.replace('.jsonl', '/subagents/agent-a1.jsonl'));
    expect(scratch.json(['ingest', path])).toMatchObject({ files: 2, sessions: 1, events: 5 });
    expect(scratch.json(['ingest'])).toMatchObject({ files: 2, events: 0 });
    expect(scratch.json(['sessions']).sessions).toMatchObject([{ id, title: REQUEST, harness: 'claude' }]);
    expect(scratch.json(['sessions'], { cwd: scratch.home }).sessions).toEqual([]);
  });

  it('narrows to a session, or to recent files', () => {
    const { scratch, path } = withSession();
    const [chosen, recent] = [withSession(scratch), withSession(scratch)];
    utimesSync(path, new Date('2020-01-01'), new Date('2020-01-01'));
    const ids = () =>
      scratch
        .json(['sessions'])
        .sessions.map(({ id }) => id)
        .sort();
    scratch.json(['ingest', '--session', chosen.id]);
    expect(ids()).toEqual([chosen.id]);
    scratch.json(['ingest', '--since', '7d']);
    expect(ids()).toEqual([chosen.id, recent.id].sort());
  });

  it('counts what it skips, and status remembers', () => {
    const { scratch, path } = withSession();
    appendFileSync(path, 'garbage\n{"type":"new-thing"}\n{"type":"user","mess');
    expect(scratch.carryon(['ingest']).stdout).toMatch(
      /3 new events.*1 damaged line.*1 line of an unknown type.*1 half-written line/,
    );
    scratch.carryon(['ingest']);
    expect(scratch.json(['status']).store.skipped).toEqual({ damaged: 1, unknown: 1, unfinished: 1 });
  });

  it('keeps reading with --watch until it is stopped', async () => {
    const { scratch, transcript, path } = withSession();
    const watcher = spawn(process.execPath, [CLI, 'ingest', '--watch'], { env: scratch.env });
    await once(watcher.stderr, 'data');
    transcript.user('And one more thing').save(path);
    await expect.poll(() => scratch.json(['status']).store.events, { timeout: 30_000 }).toBe(4);
    watcher.kill('SIGINT');
    expect(await once(watcher, 'exit')).toEqual([0, null]);
  });

  it('stores each event once when many processes create the store together', async () => {
    const scratch = new Scratch();
    for (let count = 0; count < 10; count++) withSession(scratch);
    const run = () => promisify(execFile)(process.execPath, [CLI, 'ingest', '--json'], { env: scratch.env });
    const results = await Promise.all(Array.from({ length: 8 }, run));
    expect(results.reduce((sum, { stdout }) => sum + JSON.parse(stdout).events, 0)).toBe(30);
    expect(scratch.json(['status']).store).toMatchObject({ sessions: 10, events: 30 });
  });
});

it('replay --print changes nothing, and show fetches what the baton cut', () => {
  const paste = `Why does this stall?\n${'a line of the log\n'.repeat(2000)}\x1b[2Jthe end`;
  const { scratch, id } = withSession(undefined, paste);
  scratch.json(['ingest']);
  const store = () => readFileSync(join(scratch.carryonHome, 'store.db'));
  const before = store();
  const { stdout } = scratch.carryon(['replay', '--session', id, '--print'], {
    env: { CLAUDE_CODE_SESSION_ID: 'another' },
  });
  expect([store().equals(before), Buffer.byteLength(stdout) <= 8001, stdout.includes('- limiter.ts')]).toEqual([
    true,
    true,
    true,
  ]);

  const [, cut] = /the whole text: carryon show (\w+)/.exec(stdout);
  expect(scratch.json(['show', cut]).event.text).toBe(paste);
  expect(scratch.carryon(['show', cut]).stdout).toContain(paste.replace('\x1b[2J', ''));
});

describe('bad input names its cause and a remedy:', () => {
  it.each([
    [['ingest', 'missing.jsonl'], 1, /no file or folder at missing\.jsonl\. Give/],
    [['ingest', '--session', 'nope'], 1, /No session has the id "nope"/],
    [['ingest', '--since', '2026-02-31'], 2, /Give a date such as/],
    [['replay', '--session', 'nope', '--print'], 1, /No session has the id "nope"\. Run/],
    [['sessions', '--limit', '0'], 2, /whole number/],
    [['sesions'], 2, /Did you mean sessions/],
    [['install', 'claude'], 2, /Add --yes/],
  ])('%j', (args, status, message) => {
    expect(new Scratch().carryon(args)).toEqual({ status, stdout: '', stderr: expect.stringMatching(message) });
  });

  it('a file that is no transcript, beside one that is', () => {
    const { scratch, path } = withSession();
    const result = scratch.carryon(['ingest', scratch.write('notes.txt', 'hello'), path]);
    expect(result).toEqual({
      status: 1,
      stdout: expect.stringContaining('3 new events'),
      stderr: expect.stringMatching(/notes\.txt is not a transcript/),
    });
  });

  it.each([
    ['{ "baton": { "bytes": "lots" } }', /config\.json has a bad setting at baton\.bytes: .*expected number/],
    ['{ "batton": {} }', /Unrecognized key: "batton"/],
    ['{\n"baton": {]', /config\.json, line 2, is not valid JSON/],
  ])('the config %j', (text, message) => {
    const scratch = new Scratch();
    scratch.write(join(scratch.carryonHome, 'config.json'), text);
    expect(scratch.carryon(['status'])).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
  });
});

it('reads a config that was saved with a BOM, CRLF and comments', () => {
  const { scratch } = withSession(undefined, 'word '.repeat(2000));
  scratch.write(join(scratch.carryonHome, 'config.json'), '\ufeff{\r\n// Smaller\r\n"baton": { "bytes": 2000, },\r\n}');
  expect(scratch.json(['latest']).bytes).toBeLessThanOrEqual(2000);
});
