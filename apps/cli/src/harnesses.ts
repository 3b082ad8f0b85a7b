import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import {
  claudeConfigDir,
  claudeModel,
  claudePluginDir,
  claudeReader,
  HOOKS,
  hasStatusLine,
  installedPlugin,
  installPlugin,
  MOD,
  removeStatusLine,
  uninstallPlugin,
} from '@carryon/adapter-claude/node';
import {
  EXTENSION,
  HEADLESS,
  hasOmpPlugin,
  installOmpPlugin,
  ompModel,
  ompPluginDir,
  ompReader,
  ompRoot,
  uninstallOmpPlugin,
} from '@carryon/adapter-omp/node';
import type { Declaration, Model, TranscriptReader } from '@carryon/core';

/** What the CLI needs of each harness that it supports. */
export interface Harness {
  name: string;
  title: string;
  /** Its ways of attaching, the usual one first. */
  declarations: [Declaration, ...Declaration[]];
  reader: TranscriptReader;
  /** Its own CLI, for autonote and distill. */
  model?: Model;
  /** Where the plugin goes. */
  pluginDir: string;
  isPresent(): boolean;
  isInstalled(): boolean;
  /** These two say whether anything changed. */
  install(options: { mod: boolean }): boolean;
  uninstall(): boolean;
  /** The session that this command was run from, by the agent or with `!`. */
  currentSession: string | undefined;
}

const { env } = process;
const beside = (path: string) => fileURLToPath(new URL(path, import.meta.url));
/** The program and arguments that run this CLI, wherever the PATH leads. */
export const CARRYON = [process.execPath, beside('../bin/carryon.js')];

export const HARNESSES: Harness[] = [
  {
    name: 'claude',
    title: 'Claude Code',
    declarations: [MOD, HOOKS],
    reader: claudeReader(env),
    model: claudeModel(env),
    pluginDir: claudePluginDir(env),
    isPresent: () => existsSync(claudeConfigDir(env)),
    isInstalled: () => installedPlugin(env) !== undefined || hasStatusLine(env),
    install: ({ mod }) => installPlugin(env, { command: CARRYON, mod, source: beside('./plugins/claude') }),
    uninstall: () => [removeStatusLine(env), uninstallPlugin(env)].includes(true),
    currentSession: env.CLAUDE_CODE_SESSION_ID || undefined,
  },
  {
    name: 'omp',
    title: 'omp',
    declarations: [EXTENSION, HEADLESS],
    reader: ompReader(env),
    model: ompModel(env, beside('./plugins/omp')),
    pluginDir: ompPluginDir(env),
    isPresent: () => existsSync(ompRoot(env)),
    isInstalled: () => hasOmpPlugin(env),
    install: () => installOmpPlugin(env, { command: CARRYON, source: beside('./plugins/omp') }),
    uninstall: () => uninstallOmpPlugin(env),
    currentSession: env.CARRYON_SESSION_ID || undefined,
  },
];

export function currentSession(): string | undefined {
  return HARNESSES.find((harness) => harness.currentSession)?.currentSession;
}

/** The harnesses' own CLIs: first that of the session that this is run from, then those that carryon is installed in. */
export function harnessModels(): Map<string, Model> {
  const standing = (harness: Harness) => (harness.currentSession ? 2 : Number(harness.isInstalled()));
  const ranked = HARNESSES.toSorted((a, b) => standing(b) - standing(a));
  return new Map(ranked.flatMap(({ name, model }) => (model ? [[name, model]] : [])));
}
