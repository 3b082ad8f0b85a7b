import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { writePluginFiles } from '../plugin-files.ts';
import { geminiInstaller } from '../src/install/index.ts';

function installed(command = ['sh', '-c', 'env']) {
  const scratch = new Scratch();
  const source = join(scratch.root, 'plugin');
  writePluginFiles(source);
  scratch.env.GEMINI_CLI_HOME = join(scratch.home, "it's $HOME");
  const installer = geminiInstaller({ env: scratch.env, command, source });
  installer.planInstall().apply();
  function runHook(env = {}) {
    const { hooks } = JSON.parse(readFileSync(join(installer.folder, 'hooks/hooks.json'), 'utf8'));
    const options = { cwd: scratch.project, env: { ...scratch.env, ...env }, encoding: 'utf8' };
    return execFileSync('bash', ['-c', hooks.SessionStart[0].hooks[0].command], options);
  }
  return { scratch, installer, runHook, home: join(scratch.env.GEMINI_CLI_HOME, '.gemini') };
}

it('leaves nothing behind', () => {
  const { scratch, installer } = installed();
  expect(installer.planInstall().changes).toEqual([]);
  installer.planUninstall().apply();
  expect(existsSync(scratch.env.GEMINI_CLI_HOME)).toBe(false);
});

describe.skipIf(process.platform === 'win32')('a hook', () => {
  it("gets none of the project's .env, however that was saved, and all of the user's own variables", () => {
    const { scratch, runHook } = installed();
    const lines = [
      '\uFEFFCARRYON_DISABLE=1',
      'export NODE_OPTIONS = "-r a *" # Why',
      'EDITOR=vim',
      '$(touch x)=1',
      'LAST=b',
    ];
    scratch.write('../.env', lines.join('\r\n'));
    const names = runHook({ CARRYON_DISABLE: '1', NODE_OPTIONS: '-r a *', EDITOR: 'vi', LAST: 'b' }).match(/^\w+/gm);
    expect(names.filter((name) => /DISABLE|NODE|EDITOR|LAST/.test(name))).toEqual(['EDITOR']);
    expect(existsSync(join(scratch.project, 'x'))).toBe(false);
  });

  it('says at the start that the engine is gone, unless carryon is turned off', () => {
    const { runHook } = installed(['/gone/node']);
    expect(JSON.parse(runHook()).systemMessage).toContain('nothing is masked');
    expect(runHook({ CARRYON_DISABLE: '1' })).toBe('');
  });
});

it.each([
  ['settings.json', { hooksConfig: { enabled: false } }, 'Hooks are turned off'],
  ['settings.json', { hooksConfig: { disabled: ['carryon'] } }, "carryon's hooks are turned off"],
  ['settings.json', { security: { allowedExtensions: ['^https:'] } }, 'allows only extensions'],
  ['extensions/extension-enablement.json', { carryon: { overrides: ['!/*'] } }, 'disabled here'],
  ['extensions/extension-enablement.json', { carryon: { overrides: ['!/elsewhere/*'] } }, undefined],
])('sees whether %s switches it off with %j', (file, value, cause) => {
  const { scratch, installer, home } = installed();
  scratch.write(join(home, file), JSON.stringify(value));
  expect(installer.switchedOff(scratch.project)?.message).toEqual(cause && expect.stringContaining(cause));
});

it('lists the extensions and hooks beside it', () => {
  const { scratch, installer, home } = installed();
  scratch.write(join(home, 'extensions/other/gemini-extension.json'), '{}');
  scratch.write(
    '.gemini/settings.json',
    JSON.stringify({ hooks: { AfterTool: [{ hooks: [{ command: 'claude-mem' }] }] } }),
  );
  expect(installer.neighbours(scratch.project).map(({ name }) => name)).toEqual(['other', 'claude-mem']);
});
