import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findProgram, JsonFile, launcherCommand, powerShellCommand, shellCommand } from '@carryon/adapter-kit/node';
import { CarryonError, type Env, type InstallPlan, type StatusLine } from '@carryon/core';
import { parse } from 'jsonc-parser';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import { likelyThreshold } from '../context.ts';
import { claudeConfigDir } from './config-dir.ts';

export function statusLine(env: Env): StatusLine {
  return {
    read: (input) => readInput(input, env),
    run(command, input) {
      const shell = process.platform === 'win32' ? (gitBash(env) ?? powerShell(env)) : true;
      const { stdout } = spawnSync(command, {
        input,
        shell,
        env,
        encoding: 'utf8',
        stdio: ['pipe', 'pipe', 'inherit'],
      });
      return stdout?.trimEnd() ?? '';
    },
    setUp: (command) => setUp(env, command),
    remove() {
      const { changes, apply } = planStatusLineRemoval(env);
      apply();
      return changes.length > 0;
    },
  };
}

/** On Windows the client runs a status line in Git Bash if it finds that, and else in PowerShell. */
function gitBash(env: Env): string | undefined {
  const beside = join(findProgram('git', env), '../../bin/bash.exe');
  return env.CLAUDE_CODE_GIT_BASH_PATH || (existsSync(beside) ? beside : undefined);
}

function powerShell(env: Env): string {
  return [findProgram('pwsh', env)].find(existsSync) ?? findProgram('powershell', env);
}

/** Through the plugin if that is installed, as its launcher outlasts an upgrade of Node. */
function lineFor(env: Env, command: string[], args: string[]): string {
  const plugin = join(claudeConfigDir(env), 'skills', 'carryon');
  const launcher = launcherCommand(plugin);
  const words = [...(existsSync(launcher.at(-1) ?? '') ? launcher : command), 'statusline', ...args];
  return process.platform === 'win32' && !gitBash(env) ? powerShellCommand(words) : shellCommand(words);
}

const StatusInput = z.object({
  session_id: z.string(),
  model: z.object({ id: z.string() }).optional(),
  context_window: z
    .object({
      context_window_size: z.number(),
      current_usage: z
        .object({
          input_tokens: z.number().default(0),
          cache_creation_input_tokens: z.number().default(0),
          cache_read_input_tokens: z.number().default(0),
        })
        .nullish(),
    })
    .optional(),
});

function readInput(text: string, env: Env): ReturnType<StatusLine['read']> {
  const input = StatusInput.safeParse(parse(text)).data;
  if (!input) {
    const remedy = 'Run `carryon statusline --setup`, and Claude Code will send it.';
    throw new CarryonError(
      'status-input',
      'Standard input is not the JSON that Claude Code gives a status line.',
      remedy,
    );
  }
  const { context_window_size: window, current_usage: usage } = input.context_window ?? {};
  const tokens = usage ? Object.values(usage).reduce((sum, count) => sum + count) : undefined;
  return {
    sessionId: input.session_id,
    report: { tokens, window, model: input.model?.id, likelyThreshold: window && likelyThreshold(window, env) },
  };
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

function setUp(env: Env, command: string[]): boolean {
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
