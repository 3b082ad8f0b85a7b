import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { CarryonError, describeError } from '@carryon/core';
import { quote } from 'shell-quote';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import { builtPlugin, pluginsFolder } from './folders.ts';

const NAME = 'carryon';
const RECORD = 'installed.json';
const LAUNCHER = join('bin', 'carryon');

/** Kept inside the installed plugin. The extension reads `command` from it. */
const InstallRecord = z.object({
  command: z.array(z.string()),
  /** What the installer had to make outside the plugin, innermost first. */
  created: z.array(z.string()),
});

/** omp's list of plugins, with whatever else it keeps there. */
const Lock = z.looseObject({ plugins: z.record(z.string(), z.looseObject({})).default({}) });

export interface InstallOptions {
  /** The program and arguments that run the carryon CLI. */
  command: string[];
  /** The plugin's files, if they are not beside this module. */
  source?: string;
}

export const ompPluginDir = (env: NodeJS.ProcessEnv) => join(pluginsFolder(env), NAME);
const linkPath = (env: NodeJS.ProcessEnv) => join(pluginsFolder(env), 'node_modules', NAME);
const lockPath = (env: NodeJS.ProcessEnv) => join(pluginsFolder(env), 'omp-plugins.lock.json');
const json = (value: unknown) => JSON.stringify(value, null, 2);

function installRecord(env: NodeJS.ProcessEnv): z.infer<typeof InstallRecord> | undefined {
  try {
    return InstallRecord.parse(JSON.parse(readFileSync(join(ompPluginDir(env), RECORD), 'utf8')));
  } catch {
    return undefined;
  }
}

export const hasOmpPlugin = (env: NodeJS.ProcessEnv) => installRecord(env) !== undefined;

/**
 * Installs or updates the plugin, and says whether anything changed. It leaves what `omp plugin link` would, a link
 * and an entry in omp's list, so that `omp plugin` manages it and yet neither omp nor Bun need be on the PATH.
 */
export function installOmpPlugin(env: NodeJS.ProcessEnv, options: InstallOptions): boolean {
  const { command, source = builtPlugin() } = options;
  const [target, link, lock] = [ompPluginDir(env), linkPath(env), readLock(env)];
  const present = installRecord(env);
  const isLinked = lstatSync(link, { throwIfNoEntry: false }) !== undefined;
  if (!present && (existsSync(target) || existsSync(link))) {
    const message = `${existsSync(target) ? target : link} exists, and carryon did not put it there.`;
    throw new CarryonError('install-conflict', message, 'Move it away, then install again.');
  }

  const created = present?.created ?? [...new Set([...missing(lockPath(env)).slice(0, 1), ...missing(dirname(link))])];
  const files = new Map([
    [RECORD, json({ command, created })],
    [LAUNCHER, `#!/bin/sh\nexec ${quote(command)} "$@"\n`],
    ...filesIn(source),
  ]);
  const before = filesIn(target);
  const stale = [...before.keys()].filter((name) => !files.has(name));
  const changed = [...files].filter(([name, text]) => before.get(name) !== text);
  for (const [name, text] of changed) {
    mkdirSync(dirname(join(target, name)), { recursive: true });
    writeFileAtomic.sync(join(target, name), text, { mode: name === LAUNCHER ? 0o755 : 0o644 });
  }
  for (const name of stale) rmSync(join(target, name));

  mkdirSync(dirname(link), { recursive: true });
  if (!isLinked) symlinkSync(target, link, 'junction');
  const { version } = JSON.parse(files.get('package.json') ?? '');
  const entry = { enabledFeatures: null, ...lock.plugins[NAME], version, enabled: true };
  const isListed = json(entry) === json({ enabledFeatures: null, ...lock.plugins[NAME] });
  if (!isListed) writeFileAtomic.sync(lockPath(env), json({ ...lock, plugins: { ...lock.plugins, [NAME]: entry } }));
  return changed.length + stale.length > 0 || !isLinked || !isListed;
}

/** Removes what {@link installOmpPlugin} made, and says whether there was anything. */
export function uninstallOmpPlugin(env: NodeJS.ProcessEnv): boolean {
  const record = installRecord(env);
  if (!record) return false;
  const lock = readLock(env);
  const { [NAME]: entry, ...plugins } = lock.plugins;
  if (record.created.includes(lockPath(env)) && Object.keys(plugins).length === 0)
    rmSync(lockPath(env), { force: true });
  else if (entry) writeFileAtomic.sync(lockPath(env), json({ ...lock, plugins }));
  rmSync(linkPath(env), { force: true });
  rmSync(ompPluginDir(env), { recursive: true });
  for (const folder of record.created.filter((path) => path !== lockPath(env)))
    if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
  return true;
}

function readLock(env: NodeJS.ProcessEnv): z.infer<typeof Lock> {
  const path = lockPath(env);
  try {
    return Lock.parse(existsSync(path) ? JSON.parse(new TextDecoder().decode(readFileSync(path))) : {});
  } catch (error) {
    const message = `omp's list of plugins, ${path}, cannot be read: ${describeError(error)}.`;
    throw new CarryonError('install-conflict', message, 'Correct it, then try again. Nothing was changed.');
  }
}

function missing(path: string): string[] {
  return existsSync(path) ? [] : [path, ...missing(dirname(path))];
}

/** Each file's text, by its path inside `folder`. */
function filesIn(folder: string): Map<string, string> {
  const entries = existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
  const paths = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
  return new Map(paths.map((path) => [relative(folder, path), readFileSync(path, 'utf8')]));
}
