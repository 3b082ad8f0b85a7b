import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CarryonError } from '@carryon/core';
import * as z from 'zod';
import { claudeConfigDir } from './config-dir.ts';
import { shellCommand } from './shell.ts';

const RECORD = 'installed.json';
const LAUNCHER = join('bin', 'carryon');

/** Kept inside the installed plugin. The mod reads `command` from it. */
const InstallRecord = z.object({
  version: z.literal(1),
  command: z.array(z.string()),
  mod: z.boolean(),
  /** Folders above the plugin that the installer had to make, innermost first. */
  created: z.array(z.string()),
});

export interface InstallOptions {
  /** The program and arguments that run the carryon CLI. */
  command: string[];
  /** False leaves the mod out, so that the command hooks do everything. */
  mod?: boolean;
  /** The plugin's files, if they are not beside this package. */
  source?: string;
}

/**
 * Claude Code loads any plugin that it finds in its skills folder. So installing edits no settings and needs no
 * `claude` on the PATH, and removing one folder undoes it.
 */
export function claudePluginDir(env: NodeJS.ProcessEnv): string {
  return join(claudeConfigDir(env), 'skills', 'carryon');
}

export function installedPlugin(env: NodeJS.ProcessEnv): z.infer<typeof InstallRecord> | undefined {
  try {
    return InstallRecord.parse(JSON.parse(readFileSync(join(claudePluginDir(env), RECORD), 'utf8')));
  } catch {
    return undefined;
  }
}

/** Installs or updates the plugin, and says whether anything changed. */
export function installPlugin(env: NodeJS.ProcessEnv, options: InstallOptions): boolean {
  const target = claudePluginDir(env);
  const present = installedPlugin(env);
  if (!present && existsSync(target) && !existsSync(join(target, 'hooks', 'fallback.sh'))) {
    throw new CarryonError(
      'install-conflict',
      `${target} exists, and carryon did not put it there.`,
      'Move it away, then install again.',
    );
  }
  const files = pluginFiles(options, present?.created ?? missingFolders(dirname(target)));
  const isCurrent = ([name, text]: [string, string]) =>
    existsSync(join(target, name)) && readFileSync(join(target, name), 'utf8') === text;
  if ([...files].every(isCurrent)) return false;

  // Built aside and moved in, so that a client starting now never loads half a plugin.
  mkdirSync(dirname(target), { recursive: true });
  const staging = mkdtempSync(join(dirname(target), '.carryon-'));
  try {
    for (const [name, text] of files) {
      mkdirSync(dirname(join(staging, 'new', name)), { recursive: true });
      writeFileSync(join(staging, 'new', name), text, { mode: name === LAUNCHER ? 0o755 : 0o644 });
    }
    if (existsSync(target)) renameSync(target, join(staging, 'old'));
    renameSync(join(staging, 'new'), target);
  } finally {
    rmSync(staging, { recursive: true });
  }
  return true;
}

/** Removes what {@link installPlugin} made, and says whether there was anything. */
export function uninstallPlugin(env: NodeJS.ProcessEnv): boolean {
  const record = installedPlugin(env);
  if (!record) return false;
  rmSync(claudePluginDir(env), { recursive: true });
  const clientMade = join(claudeConfigDir(env), 'plugins', 'data', 'carryon-skills-dir');
  for (const folder of [clientMade, ...record.created]) {
    if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
  }
  return true;
}

function missingFolders(folder: string): string[] {
  return existsSync(folder) ? [] : [folder, ...missingFolders(dirname(folder))];
}

function pluginFiles(
  { command, mod = true, source = fileURLToPath(new URL('../plugin', import.meta.url)) }: InstallOptions,
  created: string[],
) {
  const names = readdirSync(source, { recursive: true, encoding: 'utf8' }).filter((name) =>
    statSync(join(source, name)).isFile(),
  );
  const files = new Map(names.map((name) => [name, readFileSync(join(source, name), 'utf8')]));
  const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;
  files.set(RECORD, json({ version: 1, command, mod, created }));
  // The client puts a plugin's bin folder on the agent's PATH, so the commands that a baton names always work.
  files.set(LAUNCHER, `#!/bin/sh\nexec ${shellCommand(command)} "$@"\n`);
  if (!mod) {
    const hooks = join('hooks', 'hooks.json');
    files.set(hooks, json({ ...JSON.parse(files.get(hooks) ?? ''), modules: undefined }));
    files.delete(join('hooks', 'mod.js'));
    // The mod offers the memory tools itself. Without it they take a process of their own.
    files.set(
      '.mcp.json',
      json({ mcpServers: { carryon: { command: command[0], args: [...command.slice(1), 'mcp'] } } }),
    );
  }
  return files;
}
