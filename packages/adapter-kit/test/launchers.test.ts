import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { CLI, Scratch } from '../../../test-support/scratch.ts';
import { engineCommand } from '../src/host/index.ts';
import { pluginInstaller } from '../src/node/index.ts';

const GONE_NODE = '/nvm/v18/bin/node';
const GONE_CLI = '/nvm/v18/lib/carryon.js';

it.each([
  [
    [process.execPath, CLI],
    [process.execPath, CLI],
  ],
  [
    [GONE_NODE, CLI],
    ['node', CLI],
  ],
  [[GONE_NODE, GONE_CLI], ['carryon']],
  [[process.execPath, GONE_CLI], ['carryon']],
  [[GONE_NODE], ['carryon']],
  [
    ['npx', 'carryon'],
    ['npx', 'carryon'],
  ],
  [undefined, ['carryon']],
])('a plugin that recorded %j starts %j', async (recorded, started) => {
  expect(await engineCommand(recorded, async (path) => existsSync(path))).toEqual([...started, 'serve']);
});

it("a plugin's launcher outlasts its Node and its carryon, and passes over itself and another carryon", () => {
  const scratch = new Scratch();
  const [folder, ours] = [join(scratch.home, "it's $HOME"), join(scratch.home, 'bin')];
  const other = scratch.write('../other/carryon', '#!/bin/sh\necho "another carryon"\n');
  chmodSync(other, 0o755);
  const env = { ...scratch.env, PATH: [join(folder, 'bin'), dirname(other), ours, scratch.env.PATH].join(':') };
  function launch(command) {
    const files = () => new Map([['plugin.json', '{"name":"carryon","version":"1.0.0"}']]);
    pluginInstaller({ folder, command, manifest: 'plugin.json', files }).planInstall().apply();
    const { stdout, stderr } = spawnSync('carryon', ['--version'], { env, encoding: 'utf8' });
    return stdout + stderr;
  }
  const { stdout: version } = scratch.carryon(['--version']);
  expect(launch([GONE_NODE, CLI])).toBe(version);
  expect(launch([GONE_NODE, GONE_CLI])).toContain('no longer where it was installed');
  mkdirSync(ours);
  symlinkSync(CLI, join(ours, 'carryon'));
  expect(launch([GONE_NODE, GONE_CLI])).toBe(version);
});
