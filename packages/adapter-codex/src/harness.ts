import { existsSync } from 'node:fs';
import { defineHarness } from '@carryon/adapter-kit';
import type { Harness } from '@carryon/core';
import { HOOKS } from './declarations.ts';
import { codexHome } from './home.ts';
import { asTypedInCodex } from './tools.ts';

/** Codex CLI. `source` holds the plugin's files, if they are not those in this package. */
export function codexHarness(source?: string): Harness {
  return defineHarness({
    name: 'codex',
    title: 'Codex',
    declarations: [HOOKS],
    settingFiles: ['.codex/config.toml'],
    isPresent: (env) => existsSync(codexHome(env)),
    currentSession: (env) => env.CODEX_SESSION_ID ?? env.CODEX_THREAD_ID,
    // On the background server, a session would have another terminal's environment and outlive its own.
    launch: (prompt, env) => ({ program: 'codex', args: ['--no-daemon', asTypedInCodex(prompt)], env }),
    reopen: ({ id }, env) => ({ program: 'codex', args: ['resume', id], env }),
    reader: async (env) => (await import('./rollout/reader.ts')).codexReader(env),
    installer: async (options) => (await import('./install/index.ts')).codexInstaller({ source, ...options }),
    proxy: async () => (await import('./proxy/index.ts')).proxying,
    hooks: async () => (await import('./hooks/index.ts')).commandHooks,
  });
}
