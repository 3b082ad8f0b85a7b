import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CarryonError, type ContextReport, type FileChange } from '@carryon/core';
import { applyEdits, modify, type ParseError, parse } from 'jsonc-parser';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import { likelyThreshold } from '../context.ts';
import { claudeConfigDir } from './config-dir.ts';
import { shellCommand } from './shell.ts';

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

/** What the client tells a status line about its context. */
export function readStatusInput(text: string, env: NodeJS.ProcessEnv): { sessionId: string; report: ContextReport } {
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

const Settings = z.looseObject({ statusLine: z.looseObject({ command: z.string().optional() }).optional() });
/** The settings file before and after our edit; `before` is null if there was none. */
const Backup = z.object({ before: z.string().nullable(), after: z.string() });

const settingsFile = (env: NodeJS.ProcessEnv) => join(claudeConfigDir(env), 'settings.json');
const backupFile = (env: NodeJS.ProcessEnv) => join(claudeConfigDir(env), 'settings.before-carryon.json');
const readIfThere = (path: string) => (existsSync(path) ? readFileSync(path, 'utf8') : null);

function statusLineIn(text: string | null, path: string) {
  const errors: ParseError[] = [];
  const settings = Settings.safeParse(parse(text?.trim() || '{}', errors, { allowTrailingComma: true })).data;
  if (settings && errors.length === 0) return settings.statusLine;
  throw new CarryonError(
    'settings-invalid',
    `${path} is not valid JSON, or has a bad statusLine.`,
    'Correct it first. It has not been changed.',
  );
}

function withStatusLine(text: string | null, statusLine: object | undefined): string {
  const json = text?.trim() ? text : '{}\n';
  return applyEdits(
    json,
    modify(json, ['statusLine'], statusLine, { formattingOptions: { insertSpaces: true, tabSize: 2 } }),
  );
}

/** Makes `command` the status line, and has it run the one that was there. Says whether anything changed. */
export function setUpStatusLine(env: NodeJS.ProcessEnv, command: string[]): boolean {
  const path = settingsFile(env);
  const present = readIfThere(path);
  const before = withoutOurs(env);
  const theirs = statusLineIn(before, path);
  const ours = shellCommand([...command, 'statusline', ...(theirs?.command ? ['--after', theirs.command] : [])]);
  const after = withStatusLine(before, { ...theirs, type: 'command', command: ours });
  if (after === present) return false;
  mkdirSync(dirname(path), { recursive: true });
  writeFileAtomic.sync(backupFile(env), JSON.stringify({ before, after }), { mode: 0o600 });
  writeFileAtomic.sync(path, after);
  return true;
}

/** Undoes {@link setUpStatusLine}, and says whether there was anything to undo. */
export function removeStatusLine(env: NodeJS.ProcessEnv): boolean {
  if (!existsSync(backupFile(env))) return false;
  const restored = withoutOurs(env);
  if (restored === null) rmSync(settingsFile(env), { force: true });
  else writeFileAtomic.sync(settingsFile(env), restored);
  rmSync(backupFile(env));
  return true;
}

/** What {@link removeStatusLine} would do. */
export function statusLineRemoval(env: NodeJS.ProcessEnv): FileChange[] {
  if (!existsSync(backupFile(env))) return [];
  return [
    { action: 'edit', path: settingsFile(env) },
    { action: 'remove', path: backupFile(env) },
  ];
}

/** The settings as they were, byte for byte if nothing else has changed them since, and otherwise with those changes. */
function withoutOurs(env: NodeJS.ProcessEnv): string | null {
  const path = settingsFile(env);
  const present = readIfThere(path);
  const backup = Backup.safeParse(parse(readIfThere(backupFile(env)) ?? '')).data;
  if (!backup) return present;
  if (present === backup.after) return backup.before;
  const isStillOurs = statusLineIn(present, path)?.command === statusLineIn(backup.after, path)?.command;
  return isStillOurs ? withStatusLine(present, statusLineIn(backup.before, path)) : present;
}
