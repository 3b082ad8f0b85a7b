import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { treeOf } from '../../../test-support/tree.ts';
import { opencodeInstaller } from '../src/node/install.ts';

function setUp(forProject = false) {
  const scratch = new Scratch();
  const source = join(scratch.write('../source/package.json', '{"name":"carryon","version":"1.0.0"}'), '..');
  const project = forProject ? scratch.project : undefined;
  const root = project ? join(project, '.opencode') : join(scratch.home, '.config', 'opencode');
  return { scratch, root, installer: opencodeInstaller({ env: scratch.env, command: ['carryon'], source, project }) };
}

it.each([
  [false, undefined],
  [true, undefined],
  [false, '\uFEFF{\r\n  // Mine\r\n  "plugin": ["theme-pack",],\r\n}'],
])('undoes exactly what it did: for a project %s, with the settings %j', (forProject, settings) => {
  const { scratch, root, installer } = setUp(forProject);
  if (settings) scratch.write(join(root, 'tui.json'), settings);
  const before = treeOf(scratch.root);
  installer.planInstall().apply();
  expect([installer.installed()?.version, installer.planInstall().changes]).toEqual(['1.0.0', []]);
  installer.planUninstall().apply();
  expect(treeOf(scratch.root)).toEqual(before);
});

it("leaves alone a plugin of the user's that has its name, and lists the others", () => {
  const { scratch, root, installer } = setUp();
  scratch.write(join(root, 'plugins', 'carryon.js'), 'export default async () => ({});');
  scratch.write(join(root, 'plugins', 'notify.ts'), '');
  scratch.write('opencode.jsonc', '{"plugin": [["memory", {}]]} // Ours');
  expect(() => installer.planInstall()).toThrow('carryon did not put it there');
  expect(installer.planUninstall().changes).toEqual([]);
  expect(installer.neighbours(scratch.project).map(({ name }) => name)).toEqual(['notify.ts', 'memory']);
});
