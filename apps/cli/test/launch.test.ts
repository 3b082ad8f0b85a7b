import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { CLI, Scratch } from '../../../test-support/scratch.ts';
import { madeUpToken } from '../../../test-support/secrets.ts';

/** A copy of the built CLI, with no code cache yet. `mask` has its hook mask a result, and gives the placeholder. */
function installation() {
  const scratch = new Scratch().initRepository();
  for (const part of ['bin', 'dist']) cpSync(join(CLI, '../..', part), join(scratch.root, part), { recursive: true });
  const session = { session_id: 's', transcript_path: '', cwd: scratch.project };
  const result = { hook_event_name: 'PostToolUse', tool_name: 'Bash', tool_response: madeUpToken() };
  const mask = (env = {}) => {
    const options = { env: { ...scratch.env, ...env }, input: JSON.stringify({ ...session, ...result }) };
    const run = spawnSync(process.execPath, [join(scratch.root, 'bin/carryon.js'), 'hook', 'claude'], options);
    expect(String(run.stderr)).toBe('');
    return JSON.parse(String(run.stdout)).hookSpecificOutput.updatedToolOutput;
  };
  return { scratch, mask };
}

it('keeps its compiled code, and mends a cache that was cut short', () => {
  const { scratch, mask } = installation();
  const placeholder = mask();
  const cache = join(scratch.root, 'node_modules');
  const files = readdirSync(cache, { recursive: true }).flatMap((name) =>
    name.endsWith('.bin') ? join(cache, name) : [],
  );
  const inodes = () => files.map((path) => statSync(path).ino);
  const before = inodes();
  expect(before.length).toBeGreaterThan(5);
  expect(mask()).toBe(placeholder);
  expect(inodes()).toEqual(before);

  for (const path of files) truncateSync(path, 100);
  expect([mask(), mask()]).toEqual([placeholder, placeholder]);
  expect(files.filter((path) => statSync(path).size > 100).length).toBeGreaterThan(5);
});

it('runs where no cache can be written', () => {
  const { scratch, mask } = installation();
  scratch.write('../node_modules', 'A file is in the way.');
  expect(mask()).toMatch(/^\{\{GITHUB_TOKEN_/);
});

it('asks git where it is once for each harness process, and not at each hook', () => {
  const { scratch, mask } = installation();
  const placeholder = mask();
  scratch.git('config', 'carryon.project', 'another');
  expect(mask()).toBe(placeholder);
  expect(mask({ CLAUDE_PID: '1' })).not.toBe(placeholder);
});

it('gives search the same help when it is loaded alone', () => {
  const scratch = new Scratch();
  const alone = scratch.carryon(['search', '--help']);
  expect(alone.stdout).toContain('Examples:');
  expect(alone).toEqual(scratch.carryon(['help', 'search']));
});

it('gives a search a cache of its own, which the next one takes as it is', () => {
  const { scratch } = installation();
  const search = () =>
    spawnSync(process.execPath, [join(scratch.root, 'bin/carryon.js'), 'search', 'anything'], {
      cwd: scratch.project,
      env: { ...scratch.env, NODE_PATH: join(CLI, '../../../../node_modules') },
      encoding: 'utf8',
    });
  const cache = join(scratch.root, 'node_modules');
  const saved = () =>
    readdirSync(cache, { recursive: true }).flatMap((name) =>
      /search[\\/].*\.bin$/.test(name) ? statSync(join(cache, name)).ino : [],
    );
  expect(search()).toMatchObject({ status: 0, stderr: '', stdout: expect.stringContaining('Nothing was found') });
  const first = saved();
  expect(first.length).toBeGreaterThan(5);
  expect([search().status, saved()]).toEqual([0, first]);
});
