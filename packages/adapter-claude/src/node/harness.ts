import { existsSync } from 'node:fs';
import { defineHarness } from '@carryon/adapter-kit';
import type { Harness } from '@carryon/core';
import { HOOKS, MOD } from '../declarations.ts';
import { claudeConfigDir } from './config-dir.ts';

/** Claude Code. `source` holds the plugin's files, if they are not those in this package. */
export function claudeHarness(source?: string): Harness {
  return defineHarness({
    name: 'claude',
    title: 'Claude Code',
    declarations: [MOD, HOOKS],
    fallbackRemedy:
      'Upgrade Claude Code, and run `carryon install claude --mod`. An organisation can forbid mods: then `--no-mod` gives the agent its tools, which it needs in a sandbox.',
    settingFiles: ['.claude/settings.json', '.claude/settings.local.json'],
    isPresent: (env) => existsSync(claudeConfigDir(env)),
    currentSession: (env) => env.CLAUDE_CODE_SESSION_ID,
    currentProject: (env) => env.CLAUDE_PROJECT_DIR,
    launch: (prompt, env) => ({
      program: 'claude',
      args: [prompt],
      // The client limits how many turns in a row a command hook may start.
      env: prompt.startsWith('/carryon:autopilot') ? { CLAUDE_CODE_STOP_HOOK_BLOCK_CAP: '1000000', ...env } : env,
    }),
    reopen: ({ id }, env) => ({ program: 'claude', args: ['--resume', id], env }),
    reader: async (env) => (await import('./transcript/reader.ts')).claudeReader(env),
    model: async (env) => (await import('./model.ts')).claudeModel(env),
    installer: async (options) => (await import('./install.ts')).claudeInstaller({ source, ...options }),
    hooks: async () => (await import('./command-hooks.ts')).commandHooks,
    statusLine: async (env) => (await import('./status-line.ts')).statusLine(env),
  });
}
