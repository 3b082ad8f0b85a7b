import { join } from 'node:path';
import { JsonFile } from '@carryon/adapter-kit/node';
import { CarryonError, type Env } from '@carryon/core';
import { geminiHome } from './home.ts';

/** A file that cannot be understood is left out: Gemini CLI says so itself, and does not start. */
export function readJsonFiles(paths: string[]): JsonFile[] {
  return paths.flatMap((path) => {
    try {
      return new JsonFile(path);
    } catch (error) {
      if (CarryonError.is(error) || (error instanceof Error && 'syscall' in error)) return [];
      throw error;
    }
  });
}

const SYSTEM_FOLDER = process.platform === 'darwin' ? '/Library/Application Support/GeminiCli' : '/etc/gemini-cli';

/** The machine's settings, the project's and the user's, of which the first that has a key counts. */
export function settingsFor(env: Env, cwd: string): JsonFile[] {
  const system = env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(SYSTEM_FOLDER, 'settings.json');
  const own = [join(cwd, '.gemini'), geminiHome(env)].map((folder) => join(folder, 'settings.json'));
  return readJsonFiles([...new Set([system, ...own])]);
}

export const fileThatSets = (settings: JsonFile[], key: string[]) =>
  settings.find((file) => file.at(key) !== undefined);
