import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CarryonError, type Installer, type InstallerOptions, type InstallPlan } from '@carryon/core';
import { claudeConfigDir } from './config-dir.ts';
import { holds, LAUNCHER, pluginFiles, readRecord } from './plugin-files.ts';
import { neighbours, switchedOff } from './settings.ts';
import { removeStatusLine, statusLineRemoval } from './status-line.ts';

export interface ClaudeInstallerOptions extends InstallerOptions {
  /** False leaves the mod out, so that the command hooks do everything. By default it stays as it was installed. */
  mod?: boolean;
}

/**
 * Claude Code loads any plugin that it finds in a skills folder. So installing edits no settings and needs no
 * `claude` on the PATH, and removing one folder undoes it.
 */
export function claudeInstaller(options: ClaudeInstallerOptions): Installer {
  const { env, project } = options;
  const folder = join(project ? join(project, '.claude') : claudeConfigDir(env), 'skills', 'carryon');
  return {
    folder,
    paths: [folder],
    installed: () => readRecord(folder),
    planInstall: () => planInstall(folder, options),
    planUninstall: () => planUninstall(folder, options),
    switchedOff: (cwd) => switchedOff(env, cwd),
    neighbours: (cwd) => neighbours(env, cwd),
  };
}

function planInstall(folder: string, { command, source, mod }: ClaudeInstallerOptions): InstallPlan {
  const present = readRecord(folder);
  if (!present && existsSync(folder) && !existsSync(join(folder, 'hooks', 'fallback.sh'))) {
    throw new CarryonError(
      'install-conflict',
      `${folder} exists, and carryon did not put it there.`,
      'Move it away, then install again.',
    );
  }
  const created = present?.created ?? missingFolders(dirname(folder));
  const files = pluginFiles({ command, mod: mod ?? present?.mod ?? true, created }, source);
  if (holds(folder, files)) return { changes: [], apply() {} };
  return { changes: [{ action: present ? 'update' : 'add', path: folder }], apply: () => replace(folder, files) };
}

/** The new folder is built aside and moved in, so that a client starting now never loads half a plugin. */
function replace(folder: string, files: Map<string, string>): void {
  mkdirSync(dirname(folder), { recursive: true });
  const staging = mkdtempSync(join(dirname(folder), '.carryon-'));
  try {
    for (const [name, text] of files) {
      mkdirSync(dirname(join(staging, 'new', name)), { recursive: true });
      writeFileSync(join(staging, 'new', name), text, { mode: name === LAUNCHER ? 0o755 : 0o644 });
    }
    if (existsSync(folder)) renameSync(folder, join(staging, 'old'));
    renameSync(join(staging, 'new'), folder);
  } finally {
    rmSync(staging, { recursive: true });
  }
}

function planUninstall(folder: string, { env, project }: InstallerOptions): InstallPlan {
  const record = readRecord(folder);
  const clientMade = join(claudeConfigDir(env), 'plugins', 'data', 'carryon-skills-dir');
  return {
    changes: [
      ...(project ? [] : statusLineRemoval(env)),
      ...(record ? [{ action: 'remove', path: folder } as const] : []),
    ],
    apply() {
      if (!project) removeStatusLine(env);
      if (!record) return;
      rmSync(folder, { recursive: true });
      for (const path of [clientMade, ...record.created.filter((each) => folder.startsWith(each))])
        if (existsSync(path) && readdirSync(path).length === 0) rmdirSync(path);
    },
  };
}

function missingFolders(folder: string): string[] {
  return existsSync(folder) ? [] : [folder, ...missingFolders(dirname(folder))];
}
