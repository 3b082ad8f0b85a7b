import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { CarryonError, type FileChange, type Installer, type InstallerOptions, type InstallPlan } from '@carryon/core';
import { quote } from 'shell-quote';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import { builtPlugin, pluginsFolder } from './folders.ts';
import { PluginList } from './plugin-list.ts';

const NAME = 'carryon';
const RECORD = 'installed.json';
const LAUNCHER = join('bin', 'carryon');
/** The record holds a copy of omp's list, which may hold other plugins' settings. */
const MODES: Record<string, number> = { [LAUNCHER]: 0o755, [RECORD]: 0o600 };

/** Kept inside the installed plugin. The extension reads `command` from it. */
const InstallRecord = z.object({
  version: z.string(),
  command: z.array(z.string()),
  /** Folders outside the plugin that the installer had to make, innermost first. */
  created: z.array(z.string()),
  /** omp's list of plugins before the first install, or null if there was none. */
  listBefore: z.string().nullable(),
});

interface Site {
  folder: string;
  link: string;
  listFile: string;
}

/**
 * It leaves what `omp plugin link` would, a link and an entry in omp's list, so that `omp plugin` manages it and yet
 * neither omp nor Bun need be on the PATH.
 */
export function ompInstaller(options: InstallerOptions): Installer {
  const root = options.project ? join(options.project, '.omp', 'plugins') : pluginsFolder(options.env);
  const site = {
    folder: join(root, NAME),
    link: join(root, 'node_modules', NAME),
    listFile: join(root, 'omp-plugins.lock.json'),
  };
  return {
    folder: site.folder,
    paths: Object.values(site),
    installed: () => readRecord(site),
    planInstall: () => planInstall(site, options),
    planUninstall: () => planUninstall(site),
    switchedOff() {
      if (new PluginList(site.listFile).plugins[NAME]?.enabled !== false) return undefined;
      const message = `${site.listFile} turns the plugin off, so nothing is masked or saved.`;
      return new CarryonError('plugin-off', message, `Run \`omp plugin enable ${NAME}\`.`);
    },
    neighbours: () =>
      Object.entries(new PluginList(site.listFile).plugins)
        .filter(([name, { enabled }]) => name !== NAME && enabled)
        .map(([name]) => ({ name, file: site.listFile })),
  };
}

function readRecord({ folder }: Site): z.infer<typeof InstallRecord> | undefined {
  try {
    return InstallRecord.parse(JSON.parse(readFileSync(join(folder, RECORD), 'utf8')));
  } catch {
    return undefined;
  }
}

function planInstall(site: Site, { command, source = builtPlugin() }: InstallerOptions): InstallPlan {
  const { folder, link, listFile } = site;
  const list = new PluginList(listFile);
  const present = readRecord(site);
  const built = filesIn(source);
  const obstacle = !present && [folder, link].find(existsSync);
  if (obstacle && !existsSync(join(folder, RECORD))) {
    const message = `${obstacle} exists, and carryon did not put it there.`;
    throw new CarryonError('install-conflict', message, 'Move it away, then install again.');
  }

  const { version } = JSON.parse(built.get('package.json') ?? '');
  const { created, listBefore } = present ?? { created: missing(dirname(link)), listBefore: list.text };
  const files = new Map([
    [RECORD, JSON.stringify({ version, command, created, listBefore }, null, 2)],
    [LAUNCHER, `#!/bin/sh\nexec ${quote(command)} "$@"\n`],
    ...built,
  ]);
  const before = filesIn(folder);
  const stale = [...before.keys()].filter((name) => !files.has(name));
  const changed = [...files].filter(([name, text]) => before.get(name) !== text);
  const isLinked = existsSync(link);
  const isListed = list.plugins[NAME]?.enabled === true && list.plugins[NAME].version === version;

  const changes: FileChange[] = [];
  if (changed.length + stale.length > 0) changes.push({ action: present ? 'update' : 'add', path: folder });
  if (!isLinked) changes.push({ action: 'add', path: link });
  if (!isListed) changes.push({ action: list.text === null ? 'add' : 'edit', path: listFile });
  return {
    changes,
    apply() {
      for (const [name, text] of changed) {
        mkdirSync(dirname(join(folder, name)), { recursive: true });
        writeFileAtomic.sync(join(folder, name), text, { mode: MODES[name] ?? 0o644 });
      }
      for (const name of stale) rmSync(join(folder, name));
      if (!isLinked) relink(site);
      // Read again, as the user may have taken a while to agree.
      if (!isListed) new PluginList(listFile).enable(NAME, version);
    },
  };
}

function relink({ folder, link }: Site): void {
  mkdirSync(dirname(link), { recursive: true });
  // It leads nowhere once the project has been moved.
  if (lstatSync(link, { throwIfNoEntry: false })) rmSync(link);
  symlinkSync(folder, link, 'junction');
}

function planUninstall(site: Site): InstallPlan {
  const { folder, link, listFile } = site;
  const record = readRecord(site);
  if (!record) return { changes: [], apply() {} };
  const isListed = NAME in new PluginList(listFile).plugins;
  return {
    changes: [
      ...(isListed ? [{ action: 'edit', path: listFile } as const] : []),
      { action: 'remove', path: link },
      { action: 'remove', path: folder },
    ],
    apply() {
      if (isListed) new PluginList(listFile).remove(NAME, record.listBefore);
      rmSync(link, { force: true });
      rmSync(folder, { recursive: true });
      for (const path of record.created.filter((each) => link.startsWith(each)))
        if (existsSync(path) && readdirSync(path).length === 0) rmdirSync(path);
    },
  };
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
