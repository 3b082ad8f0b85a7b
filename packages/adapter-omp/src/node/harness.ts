import { existsSync } from 'node:fs';
import { defineHarness } from '@carryon/adapter-kit';
import type { Harness } from '@carryon/core';
import { EXTENSION, HEADLESS } from '../declarations.ts';
import { ompRoot } from './folders.ts';

/** omp (oh-my-pi). `source` holds the plugin's files, if they are not those in this package. */
export function ompHarness(source?: string): Harness {
  return defineHarness({
    name: 'omp',
    title: 'omp',
    declarations: [EXTENSION, HEADLESS],
    // Bun, which runs omp, loads these.
    settingFiles: ['.env', '.env.local', '.env.development', '.env.production', '.env.test', '.env.*.local'],
    isPresent: (env) => existsSync(ompRoot(env)),
    currentSession: (env) => env.CARRYON_SESSION_ID,
    reopen: ({ transcript }, env) => ({ program: 'omp', args: ['--resume', transcript], env }),
    reader: async (env) => (await import('./sessions/reader.ts')).ompReader(env),
    model: async (env) => (await import('./model.ts')).ompModel(env, source),
    installer: async (options) => (await import('./install.ts')).ompInstaller({ source, ...options }),
  });
}
