import { readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Env } from '@carryon/core';

/** Where Gemini CLI keeps its settings, its extensions and its sessions. */
export const geminiHome = (env: Env) => join(env.GEMINI_CLI_HOME || env.HOME || homedir(), '.gemini');

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** Each project's folder of sessions. It need not exist. */
export function chatFolders(env: Env): string[] {
  const projects = join(geminiHome(env), 'tmp');
  return namesIn(projects).map((name) => join(projects, name, 'chats'));
}

/** The project whose sessions are in `chats`, which older versions did not record. */
export function projectOf(chats: string): string | undefined {
  try {
    return readFileSync(join(chats, '..', '.project_root'), 'utf8').trim() || undefined;
  } catch {
    return undefined;
  }
}
