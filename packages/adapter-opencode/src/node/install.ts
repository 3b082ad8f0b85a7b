import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { filesIn, type InstallStep, JsonFile, notOurs, pluginInstaller } from '@carryon/adapter-kit/node';
import { CarryonError, type Installer, type InstallerOptions } from '@carryon/core';
import { builtPlugin, configFolder } from './folders.ts';

const LOADER = "// Written by `carryon install opencode`.\nexport { default } from '../carryon/plugin.js';\n";

/**
 * opencode loads whatever is in its `plugins` folder, and does so after the plugins that its config names. So the config
 * is left alone, and the shield sees what those have added. Only the terminal's plugins have to be listed.
 */
export function opencodeInstaller({ env, project, command, source = builtPlugin() }: InstallerOptions): Installer {
  const root = project ? join(project, '.opencode') : configFolder(env);
  const loader = join(root, 'plugins', 'carryon.js');
  return pluginInstaller({
    folder: join(root, 'carryon'),
    command,
    manifest: 'package.json',
    files: () => filesIn(source),
    steps: [loaderAt(loader)],
    settings: [{ file: join(root, 'tui.json'), entries: () => [{ path: ['plugin'], item: './carryon/terminal.js' }] }],
    switchedOff() {
      if (!/^(?:1|true)$/i.test(env.OPENCODE_PURE ?? '')) return undefined;
      return new CarryonError(
        'plugin-off',
        'OPENCODE_PURE turns plugins off, so nothing is masked or saved.',
        'Unset it.',
      );
    },
    neighbours: (cwd) => [configFolder(env), cwd, join(cwd, '.opencode')].flatMap(pluginsIn),
  });
}

function loaderAt(path: string): InstallStep {
  const nothing = { changes: [], apply() {} };
  const isOurs = () => existsSync(path) && readFileSync(path, 'utf8').includes('/carryon/plugin.js');
  function write() {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, LOADER);
  }
  return {
    paths: [path],
    planInstall() {
      if (isOurs()) return nothing;
      if (existsSync(path)) throw notOurs(path);
      return { changes: [{ action: 'add', path }], apply: write };
    },
    planUninstall: () => (isOurs() ? { changes: [{ action: 'remove', path }], apply: () => rmSync(path) } : nothing),
  };
}

function pluginsIn(folder: string): { name: string; file: string }[] {
  const listed = ['opencode.json', 'opencode.jsonc'].flatMap((name) => {
    const file = join(folder, name);
    // An entry is a name, or a name and its options.
    return [new JsonFile(file).at(['plugin']) ?? []].flat().map((entry) => ({ name: String([entry].flat()[0]), file }));
  });
  const plugins = join(folder, 'plugins');
  const names = existsSync(plugins) ? readdirSync(plugins).filter((name) => name !== 'carryon.js') : [];
  return [...listed, ...names.map((name) => ({ name, file: join(plugins, name) }))];
}
