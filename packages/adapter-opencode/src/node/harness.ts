import { existsSync } from 'node:fs';
import { defineHarness } from '@carryon/adapter-kit';
import type { Harness } from '@carryon/core';
import { dataFolder } from '../conventions.ts';
import { HEADLESS, PLUGIN } from '../declarations.ts';

/** opencode. `source` holds the plugin's files, if they are not those in this package. */
export function opencodeHarness(source?: string): Harness {
  return defineHarness({
    name: 'opencode',
    title: 'opencode',
    declarations: [PLUGIN, HEADLESS],
    isPresent: (env) => existsSync(dataFolder(env)),
    currentSession: (env) => env.CARRYON_SESSION_ID,
    launch: (prompt, env) => ({ program: 'opencode', args: [`--prompt=${prompt}`], env }),
    // It no longer reads the files that it once wrote.
    reopen: ({ id, transcript }, env) =>
      transcript.endsWith('.json') ? undefined : { program: 'opencode', args: ['--session', id], env },
    reader: async (env) => (await import('./sessions/reader.ts')).opencodeReader(env),
    model: async (env) => (await import('./model.ts')).opencodeModel(env, source),
    installer: async (options) => (await import('./install.ts')).opencodeInstaller({ source, ...options }),
  });
}
