import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { expect, it } from 'vitest';
import { scratchFolder } from '../../../test-support/scratch.ts';
import { pluginInstaller } from '../src/node/index.ts';

function harness(settings?: string) {
  const root = scratchFolder();
  const folder = join(root, 'plugins/carryon');
  const file = join(root, 'settings.json');
  if (settings !== undefined) writeFileSync(file, settings);
  const installer = (command = ['carryon']) =>
    pluginInstaller({
      folder,
      command,
      manifest: 'plugin.json',
      files: () => new Map([['plugin.json', '{"name":"carryon","version":"1.0.0"}']]),
      settings: [
        {
          file,
          entries: () => [
            { path: ['hooks', 'stop'], item: { command } },
            { path: ['servers', 'carryon'], value: { command } },
          ],
        },
      ],
    });
  const text = () => (existsSync(file) ? readFileSync(file, 'utf8') : undefined);
  const edit = (from, to) => writeFileSync(file, text().replace(from, to));
  return { root, folder, installer, text, edit };
}

it.each([
  undefined,
  '',
  '{}',
  '{"hooks":{"stop":[]},"servers":{}}',
  '\uFEFF// mine\r\n{\r\n\t"hooks": { "stop": [1, /* two */ 2,], }, // three\r\n}',
  '{"hooks":{"stop":[{"command":["carryon"]}]},"servers":{"carryon":"by hand"}}',
])('installs, upgrades and exactly uninstalls, with the settings %j', (before) => {
  const { root, installer, text } = harness(before);
  const names = readdirSync(root);
  installer().planInstall().apply();
  expect(installer().planInstall().changes).toEqual([]);
  installer(['newer']).planInstall().apply();
  const theirs = parse(before?.trim() || '{}').hooks?.stop ?? [];
  expect(parse(text())).toEqual({
    hooks: { stop: [...theirs, { command: ['newer'] }] },
    servers: { carryon: { command: ['newer'] } },
  });
  installer().planUninstall().apply();
  expect([text(), readdirSync(root)]).toEqual([before, names]);
});

it('keeps what the user has changed since, also while being asked', () => {
  const { installer, text, edit } = harness('{ "theme": "dark" }');
  const plan = installer().planInstall();
  edit('dark', 'light');
  plan.apply();
  edit('"stop": [', '// mine\n"stop": ["say done",');
  expect(installer().planInstall().changes).toEqual([]);
  installer().planUninstall().apply();
  expect([parse(text()), text()]).toEqual([
    { theme: 'light', hooks: { stop: ['say done'] } },
    expect.stringContaining('// mine'),
  ]);
});

it('keeps a comment that is all the user has added', () => {
  const { installer, text, edit } = harness('{}');
  installer().planInstall().apply();
  edit(/^/, '// mine\n');
  installer().planUninstall().apply();
  expect([parse(text()), text()]).toEqual([{}, expect.stringContaining('// mine')]);
});

it('does not take its own entries for the user’s after its record was damaged', () => {
  const { folder, installer, text } = harness('{"theme":"dark"}');
  installer().planInstall().apply();
  writeFileSync(join(folder, 'installed.json'), '{"comm');
  installer().planInstall().apply();
  installer().planUninstall().apply();
  expect(parse(text())).toEqual({ theme: 'dark' });
});

it.each([
  ['{"hooks": {', 'CloseBraceExpected'],
  ['[]', 'it is not a JSON object'],
  ['{"hooks": []}', 'hooks is not an object'],
  ['{"hooks": {"stop": "say done"}}', 'hooks.stop is not a list'],
])('refuses the settings %s, and says why', (before, cause) => {
  expect(() => harness(before).installer().planInstall()).toThrow(`settings.json, cannot be read: ${cause}`);
});

it('removes no folder that a record names unless it lies above the plugin', () => {
  const { root, folder, installer } = harness();
  installer().planInstall().apply();
  mkdirSync(join(root, 'plug'));
  writeFileSync(join(folder, 'installed.json'), JSON.stringify({ command: [], created: [join(root, 'plug')] }));
  installer().planUninstall().apply();
  expect(readdirSync(root)).toContain('plug');
});

it('writes a launcher that passes each word on as it is', () => {
  const { folder, installer } = harness();
  const word = `it's $HOME "and" \`more\`!`;
  installer(['printf', '%s|', word]).planInstall().apply();
  expect(execFileSync(join(folder, 'bin/carryon'), ['a b'], { encoding: 'utf8' })).toBe(`${word}|a b|`);
});
