import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { claudeConfigDir, claudeInstaller, claudeModel, claudeReader, HOOKS, MOD } from '@carryon/adapter-claude/node';
import { EXTENSION, HEADLESS, ompInstaller, ompModel, ompReader, ompRoot } from '@carryon/adapter-omp/node';
import type { Declaration, Installer, Model, TranscriptReader } from '@carryon/core';
import { CURRENT_SESSIONS } from './current-session.ts';

/** What the CLI needs of each harness that it supports. */
export interface Harness {
  name: string;
  title: string;
  /** Its ways of attaching, the usual one first. */
  declarations: [Declaration, ...Declaration[]];
  reader: TranscriptReader;
  /** Its own CLI, for autonote and distill. */
  model?: Model;
  isPresent(): boolean;
  /** For the user, or for the sessions in one project. */
  installer(options?: { project?: string; mod?: boolean }): Installer;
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
    isPresent: () => existsSync(claudeConfigDir(env)),
    installer: (options) => claudeInstaller({ ...options, env, command: CARRYON, source: beside('./plugins/claude') }),
  },
  {
    name: 'omp',
    title: 'omp',
    declarations: [EXTENSION, HEADLESS],
    reader: ompReader(env),
    model: ompModel(env, beside('./plugins/omp')),
    isPresent: () => existsSync(ompRoot(env)),
    installer: (options) => ompInstaller({ ...options, env, command: CARRYON, source: beside('./plugins/omp') }),
  },
];

/** A harness's installers for the user and for `project`. In the home folder they are one. */
export function installersOf(harness: Harness, project: string): Installer[] {
  const user = harness.installer();
  const own = harness.installer({ project });
  return own.folder === user.folder ? [user] : [user, own];
}

export function isInstalled(harness: Harness, project: string): boolean {
  return installersOf(harness, project).some((installer) => installer.installed());
}

/** The harnesses' own CLIs: first that of the session that this is run from, then those that carryon is installed in. */
export function harnessModels(): Map<string, Model> {
  const standing = (harness: Harness) =>
    CURRENT_SESSIONS[harness.name] ? 2 : Number(isInstalled(harness, process.cwd()));
  const ranked = HARNESSES.toSorted((a, b) => standing(b) - standing(a));
  return new Map(ranked.flatMap(({ name, model }) => (model ? [[name, model]] : [])));
}
