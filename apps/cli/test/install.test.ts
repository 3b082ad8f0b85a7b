import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { OmpSession } from '../../../test-support/omp-session.ts';
import { installReleased } from '../../../test-support/released-plugins.ts';
import { CLI, Scratch } from '../../../test-support/scratch.ts';
import { madeUpToken } from '../../../test-support/secrets.ts';
import { Transcript } from '../../../test-support/transcript.ts';

function snapshot(folder) {
  const content = (path) => (statSync(path).isFile() ? readFileSync(path, 'utf8') : 'a folder');
  return Object.fromEntries(
    readdirSync(folder, { recursive: true }).map((name) => [name, content(join(folder, name))]),
  );
}

it('installs and backfills, changes nothing the second time, and uninstalls exactly, keeping the data', () => {
  const scratch = new Scratch();
  scratch.write(join(scratch.claudeDir, 'settings.json'), '{ "hooks": {} } // mine');
  new Transcript().user('An old request').save(join(scratch.claudeDir, 'projects/p/old.jsonl'));
  const before = snapshot(scratch.claudeDir);

  expect(scratch.json(['install', '--yes'])).toMatchObject({ installed: [{ changed: true }], ingested: { events: 1 } });
  expect(scratch.json(['install', 'claude', '--yes'])).toMatchObject({
    installed: [{ changed: false }],
    ingested: { events: 0 },
  });
  scratch.json(['install', 'claude', '--yes', '--no-mod']);
  expect(existsSync(join(scratch.claudeDir, 'skills/carryon/hooks/mod.js'))).toBe(false);
  scratch.json(['uninstall', '--yes']);
  expect(snapshot(scratch.claudeDir)).toEqual(before);
  expect(scratch.json(['status'])).toMatchObject({
    harnesses: Array(5).fill({ installed: false }),
    store: { events: 1 },
  });
});

it('shows what it would do, and does none of it on a dry run or without agreement', () => {
  const scratch = new Scratch();
  new Transcript().user('An old request').save(join(scratch.claudeDir, 'projects/p/old.jsonl'));
  const plan = /add +.*skills.carryon\n +set +gauge.enabled to false in .*\n +read +1 file of past sessions/;
  const empty = snapshot(scratch.root);
  const args = ['install', '--without', 'gauge'];
  expect(scratch.carryon([...args, '--dry-run'])).toMatchObject({ status: 0, stdout: expect.stringMatching(plan) });
  expect(scratch.carryon(args)).toMatchObject({ status: 2, stderr: expect.stringMatching(plan) });
  expect(snapshot(scratch.root)).toEqual(empty);

  scratch.json([...args, '--yes']);
  const installed = snapshot(scratch.claudeDir);
  expect(scratch.json(args)).toMatchObject({ changes: [], settings: [] });
  expect(scratch.json(['uninstall', '--dry-run']).changes).toMatchObject([{ action: 'remove' }]);
  expect(snapshot(scratch.claudeDir)).toEqual(installed);
});

it('ends with what it found and what to try', () => {
  const scratch = new Scratch();
  new Transcript().user(`Log in with ${madeUpToken()}`).save(join(scratch.claudeDir, 'projects/p/old.jsonl'));
  expect(scratch.carryon(['install', '--yes', '--no-backfill']).stdout).not.toMatch(/transcript|search/);
  expect(scratch.carryon(['install']).stdout).toMatch(/1 new event.*\nThey held 1 secret.*Try:.*carryon search/s);
});

it('leaves features off until they are asked for again, and keeps the rest of the config', () => {
  const scratch = new Scratch();
  const config = scratch.write(join(scratch.carryonHome, 'config.json'), '// mine\n{ "gauge": { "width": 20 } }\n');
  const offAfter = (...flags) => {
    scratch.json(['install', 'claude', '--yes', ...flags]);
    return scratch.json(['status']).featuresOff;
  };
  expect(offAfter('--without', 'shield,gauge', '--without', 'recall')).toEqual(['shield', 'gauge', 'recall']);
  expect(offAfter('--without', 'batons,knowledge,images', '--with', 'shield,gauge,recall')).toHaveLength(3);
  expect(offAfter()).toEqual(['batons', 'knowledge', 'images']);
  expect(readFileSync(config, 'utf8')).toMatch(/mine.*"width": 20/s);
  for (const flags of ['--without sheild', '--with gauge --without gauge'])
    expect(scratch.carryon(['install', 'claude', '--yes', ...flags.split(' ')]).status).toBe(2);
});

it("installs for one project, out of git's sight, reads only its sessions, and uninstalls exactly", () => {
  const scratch = new Scratch().initRepository();
  mkdirSync(join(scratch.home, '.omp'));
  scratch.write('.git/info/exclude', 'mine, with no line break');
  for (const cwd of [scratch.project, scratch.home]) {
    const transcript = new Transcript(undefined, { cwd }).user(`Work in ${cwd}`);
    transcript.save(join(scratch.claudeDir, 'projects/p', `${transcript.sessionId}.jsonl`));
  }
  const state = () => [scratch.project, scratch.claudeDir, join(scratch.home, '.omp')].map(snapshot);
  const before = state();

  expect(scratch.json(['install', '--scope', 'project', '--yes']).ingested).toMatchObject({ sessions: 1 });
  expect([scratch.git('--no-optional-locks', 'status', '--short'), ...state().slice(1)]).toEqual([
    '',
    ...before.slice(1),
  ]);
  const installedIn = (cwd) => scratch.json(['status'], { cwd }).harnesses.map(({ installed }) => installed);
  expect(installedIn(scratch.project)).toEqual([true, true, false, false, false]);
  expect(installedIn(scratch.root)).toEqual(Array(5).fill(false));
  expect(scratch.json(['uninstall', '--scope', 'user', '--yes']).changes).toEqual([]);
  scratch.json(['uninstall', '--yes']);
  expect(state()).toEqual(before);
  expect(scratch.carryon(['install', '--scope', 'project', '--yes'], { cwd: scratch.home }).status).toBe(2);
});

describe('in omp', () => {
  const lockOf = (scratch) => join(scratch.home, '.omp/plugins/omp-plugins.lock.json');

  it('sets up every harness that it finds, and uninstalls exactly', () => {
    const scratch = new Scratch();
    new Transcript().user('An old request').save(join(scratch.claudeDir, 'projects/p/old.jsonl'));
    new OmpSession().user('Another').save(join(scratch.home, '.omp/agent/sessions/-shop/old.jsonl'));
    scratch.write(join(scratch.home, '.pi/agent/sessions/-shop/old.jsonl'), new OmpSession().user('Older').asPi());
    const before = snapshot(join(scratch.home, '.omp'));

    for (const changed of [true, false]) {
      expect(scratch.json(['install', '--yes'])).toMatchObject({
        installed: ['claude', 'omp'].map((harness) => ({ harness, changed })),
        ingested: { events: changed ? 3 : 0 },
      });
    }
    scratch.json(['uninstall', 'omp', '--yes']);
    expect(snapshot(join(scratch.home, '.omp'))).toEqual(before);
    expect(scratch.json(['status']).harnesses).toMatchObject([
      { installed: true },
      ...Array(4).fill({ installed: false }),
    ]);
  });

  it("keeps the user's other plugins, however their list was saved", () => {
    const scratch = new Scratch();
    const lock = { plugins: { other: { version: '1.0.0', enabled: false } }, settings: { other: { a: 1 } } };
    const saved = `\uFEFF${JSON.stringify(lock, null, 2).replaceAll('\n', '\r\n')}`;
    scratch.write(lockOf(scratch), saved);
    scratch.json(['install', 'omp', '--yes']);
    expect(JSON.parse(readFileSync(lockOf(scratch), 'utf8'))).toMatchObject(lock);
    scratch.json(['uninstall', '--yes']);
    expect(readFileSync(lockOf(scratch), 'utf8')).toBe(saved);
  });

  it('keeps a plugin that was added after it', () => {
    const scratch = new Scratch();
    scratch.json(['install', 'omp', '--yes']);
    const { plugins } = JSON.parse(readFileSync(lockOf(scratch), 'utf8'));
    scratch.write(lockOf(scratch), JSON.stringify({ plugins: { ...plugins, later: { enabled: true } } }));
    scratch.json(['uninstall', '--yes']);
    expect(JSON.parse(readFileSync(lockOf(scratch), 'utf8'))).toEqual({ plugins: { later: { enabled: true } } });
  });

  it.each([
    ['omp-plugins.lock.json', '{"plugins": {', 'omp-plugins.lock.json, cannot be read'],
    ['node_modules/carryon/index.js', 'mine', 'Move it away'],
  ])('changes nothing if %s is in the way', (name, content, message) => {
    const scratch = new Scratch();
    scratch.write(join(scratch.home, '.omp/plugins', name), content);
    const before = snapshot(join(scratch.home, '.omp'));
    expect(scratch.carryon(['install', 'omp', '--yes'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(message),
    });
    expect(snapshot(join(scratch.home, '.omp'))).toEqual(before);
  });
});

it('leaves alone a folder of that name that is not its own', () => {
  const scratch = new Scratch();
  const own = scratch.write(join(scratch.claudeDir, 'skills/carryon/SKILL.md'), 'mine');
  expect(scratch.carryon(['install', 'claude', '--yes'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Move it away'),
  });
  scratch.json(['uninstall', '--yes']);
  expect(readFileSync(own, 'utf8')).toBe('mine');
});

it('has hooks that succeed without an engine, and say at the start how to get one', () => {
  const scratch = new Scratch();
  scratch.json(['install', 'claude', '--yes']);
  const root = join(scratch.claudeDir, 'skills/carryon');
  rmSync(join(root, 'bin'), { recursive: true });
  const { hooks } = JSON.parse(readFileSync(join(root, 'hooks/hooks.json'), 'utf8'));
  const run = (event) =>
    spawnSync('/bin/sh', ['-c', hooks[event][0].hooks[0].command], {
      env: { PATH: '/nowhere', CLAUDE_PLUGIN_ROOT: root },
      encoding: 'utf8',
    });
  expect(JSON.parse(run('SessionStart').stdout).systemMessage).toContain('To get it:');
  expect(run('Stop')).toMatchObject({ status: 0, stdout: '' });
});

it('serves the protocol until its input closes, and names a version that it does not speak', () => {
  const scratch = new Scratch();
  const hello = { harness: 'test', mode: 'test', cwd: scratch.project, effects: [] };
  const requests = [
    ['hello', { protocol: 99, adapter: 'of another shape' }],
    ['hello', { ...hello, protocol: 1 }],
    ['event', { type: 'nonsense' }],
    ['event', { type: 'turn-end', session: { id: 's', transcript: '', cwd: scratch.project, attended: true } }],
  ];
  const input = `not json\n${requests.map(([method, params], id) => `${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`).join('')}`;
  const { status, stdout } = scratch.carryon(['serve'], { input });
  const replies = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect([status, Object.fromEntries(replies.map(({ id, error, result }) => [id, result ?? error]))]).toMatchObject([
    0,
    {
      null: { code: -32700 },
      0: { message: expect.stringContaining('speaks protocol 99') },
      1: { protocol: 1 },
      2: { code: -32602 },
      3: { effects: [] },
    },
  ]);
});

it.each(['hooks', 'omp'])('upgrades and uninstalls what the first release installed: %s', (install) => {
  for (const upgrades of [true, false]) {
    const scratch = new Scratch();
    installReleased('0.1.0', install, scratch.home, CLI);
    if (upgrades) expect(scratch.json(['install', '--yes']).installed).toMatchObject([{ changed: true }]);
    expect(existsSync(join(scratch.claudeDir, 'skills/carryon/hooks/mod.js'))).toBe(false);
    scratch.json(['uninstall', '--yes']);
    expect(readdirSync(scratch.home).filter((name) => /claude|omp/.test(name))).toEqual([]);
  }
});
