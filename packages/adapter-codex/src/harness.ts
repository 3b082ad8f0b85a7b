import { existsSync } from 'node:fs';
import { defineHarness } from '@carryon/adapter-kit';
import type { Harness } from '@carryon/core';
import { HOOKS } from './declarations.ts';
import { codexHome } from './home.ts';

/** Codex CLI. Its IDE extension and desktop app keep their sessions in the same place. */
export function codexHarness(): Harness {
  return defineHarness({
    name: 'codex',
    title: 'Codex',
    declarations: [HOOKS],
    settingFiles: ['.codex/config.toml'],
    isPresent: (env) => existsSync(codexHome(env)),
    currentSession: (env) => env.CODEX_THREAD_ID,
    reader: async (env) => (await import('./rollout/reader.ts')).codexReader(env),
  });
}
