import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';

const RAW = /\bE[A-Z]{4,}:|\bENOENT\b/;

it.each(['status', 'search anything', 'install claude --yes', 'config set gauge.style plain', 'shield list', 'doctor'])(
  '%s says that CARRYON_HOME is a file',
  (line) => {
    const scratch = new Scratch();
    scratch.write(scratch.carryonHome, 'a file');
    const { status, stdout, stderr } = scratch.carryon(line.split(' '));
    expect(status).toBe(1);
    expect(stdout + stderr).toContain(`${scratch.carryonHome} is a file.`);
    expect(stdout + stderr).not.toMatch(RAW);
  },
);

it.each([
  ['run codex', {}, 'codex was not found on the PATH'],
  ['note new Retries', { EDITOR: 'no-such-editor' }, 'The editor `no-such-editor` was not found'],
  ['backup file/inside', {}, 'file is a file, not a folder'],
  ['ingest file/inside', {}, 'a part of the path file/inside is a file, not a folder'],
  ['status', { CARRYON_HOME: 'odd' }, 'config.json'],
])('%s names its cause', (line, env, cause) => {
  const scratch = new Scratch();
  scratch.write('file', '');
  mkdirSync(join(scratch.project, 'odd/config.json'), { recursive: true });
  const { status, stderr } = scratch.carryon(line.split(' '), { env: { PATH: scratch.project, ...env } });
  expect([status, stderr]).toEqual([1, expect.stringContaining(cause)]);
  expect(stderr).not.toMatch(RAW);
});
