import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { JsonFile, launcherCommand } from '@carryon/adapter-kit/node';
import { CarryonError, type Env, type InstallPlan } from '@carryon/core';
import { parse } from 'jsonc-parser';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import { claudeConfigDir } from './config-dir.ts';
import { lineOf } from './status-line-shell.ts';

/** Through the plugin if that is installed, as its launcher outlasts an upgrade of Node. */
function lineFor(env: Env, command: string[], args: string[]): string {
  const plugin = join(claudeConfigDir(env), 'skills', 'carryon');
  const launcher = launcherCommand(plugin);
  return lineOf(env, [...(existsSync(launcher.at(-1) ?? '') ? launcher : command), 'statusline', ...args]);
}

const Setting = z.looseObject({ command: z.string().optional() }).optional();
/** The settings file before and after our edit; `before` is null if there was none. */
const Backup = z.object({ before: z.string().nullable(), after: z.string() });

const settingsFile = (env: Env) => join(claudeConfigDir(env), 'settings.json');
const backupFile = (env: Env) => join(claudeConfigDir(env), 'settings.before-carryon.json');

function settingIn(settings: JsonFile) {
  const { success, data } = Setting.safeParse(settings.at(['statusLine']));
  if (success) return data;
  const remedy = 'Correct it first. It has not been changed.';
  throw new CarryonError('settings-invalid', `${settings.path} has a bad statusLine.`, remedy);
}

export function setUpStatusLine(env: Env, command: string[]): boolean {
  const present = new JsonFile(settingsFile(env));
  const before = withoutOurs(present, env);
  const theirs = settingIn(before);
  const ours = lineFor(env, command, theirs?.command ? ['--after', theirs.command] : []);
  const after = before.with([{ path: ['statusLine'], value: { ...theirs, type: 'command', command: ours } }]);
  if (after.text === present.text) return false;
  mkdirSync(dirname(backupFile(env)), { recursive: true });
  writeFileAtomic.sync(backupFile(env), JSON.stringify({ before: before.text, after: after.text }), { mode: 0o600 });
  after.save();
  return true;
}

export function planStatusLineRemoval(env: Env): InstallPlan {
  if (!existsSync(backupFile(env))) return { changes: [], apply() {} };
  return {
    changes: [
      { action: 'edit', path: settingsFile(env) },
      { action: 'remove', path: backupFile(env) },
    ],
    apply() {
      withoutOurs(new JsonFile(settingsFile(env)), env).save();
      rmSync(backupFile(env));
    },
  };
}

/** A status line that the user has put in place of ours stays. */
function withoutOurs(present: JsonFile, env: Env): JsonFile {
  const backup = existsSync(backupFile(env)) && Backup.safeParse(parse(readFileSync(backupFile(env), 'utf8'))).data;
  if (!backup) return present;
  const ours = settingIn(new JsonFile(present.path, backup.after));
  if (settingIn(present)?.command !== ours?.command) return present;
  return present.without([{ path: ['statusLine'] }], new JsonFile(present.path, backup.before));
}
