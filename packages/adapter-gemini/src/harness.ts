import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { defineHarness } from '@carryon/adapter-kit';
import type { Harness } from '@carryon/core';
import { currentSession } from './current-session.ts';
import { HOOKS } from './declarations.ts';
import { geminiHome } from './home.ts';

/** Gemini CLI. `source` holds the extension's files, if they are not those in this package. */
export function geminiHarness(source?: string): Harness {
  return defineHarness({
    name: 'gemini',
    title: 'Gemini CLI',
    declarations: [HOOKS],
    // Other programs of Google's keep their files in the same folder.
    isPresent: (env) => ['settings.json', 'tmp'].some((name) => existsSync(join(geminiHome(env), name))),
    currentSession,
    launch: (prompt, env) => ({ program: 'gemini', args: [`--prompt-interactive=${prompt}`], env }),
    reopen: ({ id }, env) => ({ program: 'gemini', args: ['--resume', id], env }),
    reader: async (env) => (await import('./sessions/reader.ts')).geminiReader(env),
    installer: async (options) => (await import('./install/index.ts')).geminiInstaller({ source, ...options }),
    hooks: async () => (await import('./hooks/index.ts')).commandHooks,
    proxy: async () => (await import('./proxy/index.ts')).proxying,
  });
}
