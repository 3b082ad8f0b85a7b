import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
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
  expect(scratch.json(['status'])).toMatchObject({ harnesses: [{ installed: false }], store: { events: 1 } });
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
  expect(JSON.parse(run('SessionStart').stdout).systemMessage).toContain('npm install -g carryon');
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
