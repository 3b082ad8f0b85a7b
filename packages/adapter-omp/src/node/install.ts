import { existsSync, lstatSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  filesIn,
  type InstallStep,
  installRecord,
  JsonFile,
  notOurs,
  pluginInstaller,
} from '@carryon/adapter-kit/node';
import { CarryonError, type Installer, type InstallerOptions } from '@carryon/core';
import * as z from 'zod';
import { builtPlugin, pluginsFolder } from './folders.ts';

const NAME = 'carryon';

const Plugins = z.record(z.string(), z.looseObject({ enabled: z.unknown().optional() }).catch({})).catch({});
const pluginsIn = (list: JsonFile) => Plugins.parse(list.at(['plugins']));
/** Where version 0.1.0 recorded what omp's list held. */
const ListBefore = z.string().nullable().optional().catch(undefined);

/**
 * It leaves what `omp plugin link` would, a link and an entry in omp's list, so that `omp plugin` manages it and yet
 * neither omp nor Bun need be on the PATH.
 */
export function ompInstaller(options: InstallerOptions): Installer {
  const { env, project, command, source = builtPlugin() } = options;
  const root = project ? join(project, '.omp', 'plugins') : pluginsFolder(env);
  const folder = join(root, NAME);
  const file = join(root, 'omp-plugins.lock.json');
  function entries(list: JsonFile) {
    const version = new JsonFile(join(source, 'package.json')).at(['version']);
    const value = { enabledFeatures: null, ...pluginsIn(list)[NAME], version, enabled: true };
    return [{ path: ['plugins', NAME], value }];
  }
  return pluginInstaller({
    folder,
    command,
    manifest: 'package.json',
    files: () => filesIn(source),
    steps: [link(join(root, 'node_modules', NAME), folder)],
    settings: [{ file, entries, before: ListBefore.parse(installRecord(folder)?.listBefore) }],
    switchedOff() {
      if (pluginsIn(new JsonFile(file))[NAME]?.enabled !== false) return undefined;
      const message = `${file} turns the plugin off, so nothing is masked or saved.`;
      return new CarryonError('plugin-off', message, `Run \`omp plugin enable ${NAME}\`.`);
    },
    neighbours: () =>
      Object.entries(pluginsIn(new JsonFile(file)))
        .filter(([name, { enabled }]) => name !== NAME && enabled)
        .map(([name]) => ({ name, file })),
  });
}

function link(path: string, folder: string): InstallStep {
  const nothing = { changes: [], apply() {} };
  function relink() {
    mkdirSync(dirname(path), { recursive: true });
    // The old link leads nowhere once the project has been moved.
    if (lstatSync(path, { throwIfNoEntry: false })) rmSync(path);
    symlinkSync(folder, path, 'junction');
  }
  return {
    paths: [path],
    planInstall() {
      if (existsSync(path) && !existsSync(folder)) throw notOurs(path);
      return existsSync(path) ? nothing : { changes: [{ action: 'add', path }], apply: relink };
    },
    planUninstall: () =>
      installRecord(folder)
        ? { changes: [{ action: 'remove', path }], apply: () => rmSync(path, { force: true }) }
        : nothing,
  };
}
