import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { Scratch } from '../../test-support/scratch.ts';
import { madeUpToken } from '../../test-support/secrets.ts';
import { Transcript } from '../../test-support/transcript.ts';
import { Quill } from './quill.ts';

const HARNESS = fileURLToPath(new URL('../quill-harness/harness.js', import.meta.url));
const SETTINGS = '// mine\r\n{\r\n\t"hooks": { "stop": [{ "run": "say done" }] }, // loud\r\n}\r\n';

function setUp({ installs = true } = {}) {
  const scratch = new Scratch().initRepository();
  const quill = new Quill(scratch);
  const settings = scratch.write(join(quill.folder, 'settings.json'), SETTINGS);
  scratch.write(join(scratch.carryonHome, 'config.json'), JSON.stringify({ harnesses: [HARNESS] }));
  if (installs) scratch.json(['install', 'quill', '--yes']);
  return { scratch, quill, settings };
}

it('is found, installed, backfilled, checked and exactly uninstalled', () => {
  const { scratch, quill, settings } = setUp({ installs: false });
  quill.add('1', 'prompt', 'Feed the otters');
  const before = readdirSync(quill.folder);
  expect(scratch.json(['install', '--yes'])).toMatchObject({
    installed: [{ harness: 'quill', changed: true }],
    ingested: { events: 1 },
  });
  expect(scratch.json(['search', 'otters']).hits).toMatchObject([{ sessionId: '1' }]);
  expect(scratch.carryon(['status']).stdout).toMatch(/^Quill +Installed\./m);
  scratch.addPrograms('quill');
  const check = (...flags) => JSON.parse(scratch.carryon(['doctor', '--json', ...flags]).stdout).checks;
  expect(check()).toContainEqual(expect.objectContaining({ id: 'quill', status: 'ok' }));

  scratch.write(settings, SETTINGS);
  expect(check()).toContainEqual(
    expect.objectContaining({ id: 'quill', status: 'failure', text: expect.stringContaining('settings.json') }),
  );
  scratch.json(['install', 'quill', '--yes']);
  scratch.json(['uninstall', 'quill', '--yes']);
  expect([readFileSync(settings, 'utf8'), readdirSync(quill.folder)]).toEqual([SETTINGS, before]);
});

it('masks a result, and tells the user at the next chance what its answer could not carry', () => {
  const { scratch, quill } = setUp();
  const secret = madeUpToken();
  quill.hook('start', '1');
  expect(quill.hook('result', '1', { command: 'env', text: `TOKEN=${secret}` })).toEqual({
    output: expect.stringMatching(/^TOKEN=\{\{GITHUB_TOKEN_\w+\}\}$/),
  });
  const undone = /cannot carry out "inject" at tool-result/;
  expect(scratch.carryon(['logs', '--errors']).stdout).toMatch(undone);
  expect([quill.hook('stop', '1').message, quill.hook('stop', '1').message]).toEqual([
    expect.stringMatching(undone),
    undefined,
  ]);
});

it('gives a baton that fits what its hooks can inject', () => {
  const { quill } = setUp();
  quill.hook('start', '1');
  for (let turn = 0; turn < 40; turn++) {
    quill.add('1', 'prompt', `Always feed otter ${turn} first. ${`Its pool ${turn} needs fresh water. `.repeat(9)}`);
    quill.add('1', 'reply', `Otter ${turn} is fed.`);
  }
  const { context, message } = quill.hook('start', '1', { cause: 'compaction' });
  expect([context, message]).toEqual([expect.stringContaining('otter 39'), undefined]);
  expect(Buffer.byteLength(context)).toBeLessThanOrEqual(4000);
});

it('takes a session with no process of its own for live until it ends', () => {
  const { scratch, quill } = setUp();
  quill.hook('start', '1');
  quill.add('1', 'prompt', 'Feed the otters');
  quill.add('1', 'command', 'feed otters');
  quill.hook('stop', '1');
  expect(quill.hook('start', '2')).toEqual({});
  expect(scratch.json(['status']).live).toHaveLength(2);
  quill.hook('end', '1');
  expect(quill.hook('start', '3').context).toContain('Feed the otters');
});

it("keeps its session apart from Claude Code's with the same id", () => {
  const { scratch, quill } = setUp();
  const transcript = new Transcript(undefined, { cwd: scratch.project }).user('Groom the badgers').reply('Done.');
  const id = transcript.sessionId;
  transcript.save(join(scratch.claudeDir, 'projects/p', `${id}.jsonl`));
  scratch.json(['ingest']);
  quill.hook('start', id);
  quill.add(id, 'prompt', 'Feed the otters');
  quill.add(id, 'reply', 'They are fed.');

  const { context } = quill.hook('start', id, { cause: 'compaction' });
  expect([context.includes('otters'), context.includes('badgers')]).toEqual([true, false]);
  const found = (word) => scratch.json(['search', word]).hits.map(({ sessionId }) => sessionId);
  expect([found('badgers'), found('otters')]).toEqual([[id], [`${id}@quill`]]);
  const health = scratch.carryon(['health', '--json'], { env: { QUILL_SESSION: id } });
  expect(health.stdout).toContain(`${id}@quill`);
});

it('reads one session of its database, and the others later', () => {
  const { scratch, quill } = setUp();
  for (const id of ['one', 'two', 'three']) quill.add(id, 'prompt', `Task ${id}`);
  expect([scratch.json(['ingest', '--session', 'two']).events, scratch.json(['ingest']).events]).toEqual([1, 2]);
});

it("reads only a project's own sessions when it is installed for that project", () => {
  const { scratch, quill } = setUp({ installs: false });
  quill.add('elsewhere', 'prompt', 'Private', scratch.home);
  quill.add('here', 'prompt', 'Feed the otters');
  scratch.json(['install', 'quill', '--scope', 'project', '--yes']);
  expect(scratch.json(['sessions', '--all']).sessions.map(({ id }) => id)).toEqual(['here']);
  expect(scratch.git('status', '--short')).toBe('');
});

it('cannot loosen the shield from one of its sessions', () => {
  const { scratch } = setUp({ installs: false });
  const { stderr } = scratch.carryon(['shield', 'allow', '{{A_12345678}}'], { env: { QUILL_SESSION: '1' } });
  expect(stderr).toContain('from inside a session');
});

describe("another's harness", () => {
  const module = (fields) => `export default { name: 'mine', title: 'Mine', declarations: [], ${fields} };`;
  function withModule(source) {
    const scratch = new Scratch();
    if (source) scratch.write(join(scratch.carryonHome, 'mine.mjs'), source);
    scratch.write(join(scratch.carryonHome, 'config.json'), '{ "harnesses": ["mine.mjs"] }');
    return scratch;
  }

  it.each([
    ['is missing', undefined, 'Cannot find module'],
    ['has no reader', module(''), 'default.reader: Expected a function'],
    ['takes a name that is in use', module("name: 'omp', reader() {}"), 'there is already a harness called "omp"'],
    ['has a reader that does not load', module("reader: () => import('./gone.mjs')"), 'Cannot find module'],
  ])("is named with the cause if it %s, and Claude Code's sessions are still saved", (_, source, cause) => {
    const scratch = withModule(source);
    expect(scratch.carryon(['ingest'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(`mine.mjs cannot be loaded: ${cause}`),
    });
    const transcript = new Transcript(undefined, { cwd: scratch.project }).user('Groom the badgers').reply('Done.');
    const path = join(scratch.root, 'session.jsonl');
    transcript.save(path);
    const session = { session_id: transcript.sessionId, transcript_path: path, cwd: scratch.project };
    const input = JSON.stringify({ hook_event_name: 'SessionStart', source: 'compact', ...session });
    expect(scratch.carryon(['hook', 'claude'], { input }).stdout).toContain('Groom the badgers');
  });

  it.each(['install', 'uninstall', 'hook'])('that the config does not name is wrong usage of %s', (command) => {
    expect(new Scratch().carryon([command, 'quill'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('`harnesses` setting'),
    });
  });
});
