import { hash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { CarryonError } from '@carryon/core';
import type { CustomRule } from '@carryon/shield';
import type { ScreenPolicy } from '@carryon/shield/screen';
import { loadConfig } from '../config/load.ts';
import type { Config } from '../config/schema.ts';
import { readSmallFile } from '../system/files.ts';
import type { Home } from '../system/home.ts';
import { type Allowances, allowancesFile, NO_ALLOWANCES, readAllowances } from './allowances.ts';

/** Everything that the user and the repository have said about the shield in one worktree. */
export interface ShieldSetup {
  /** As it is now, or the defaults if it is broken. */
  config: Config;
  policy: ScreenPolicy;
  allowances: Allowances;
  isIgnored(absolutePath: string): boolean;
  /** What to store as `trusted` so that the repository's present settings count. */
  trustDigest: string;
  /** What was left out, and why. None of it turns the built-in rules off. */
  problems: unknown[];
  /** The files and folders that this was read from. */
  inputs: string[];
}

// It brings a YAML parser and ajv with it, and most projects need neither.
const loadPacks = () => import('@carryon/shield/packs');

export async function readSetup(home: Home, worktree: string, projects: readonly string[]): Promise<ShieldSetup> {
  const { config, problem } = loadConfig(home.configFile);
  const problems: unknown[] = problem ? [problem] : [];
  let allowances = NO_ALLOWANCES;
  try {
    if (!problem) allowances = readAllowances(home, projects);
  } catch (error) {
    problems.push(error);
  }

  const packFolders = [join(home.configDir, 'rules'), join(worktree, '.carryon', 'rules')];
  const packs = packFolders.flatMap((folder) => packsIn(folder, problems));
  const rules = (await Promise.all(packs.map((path) => readPack(path, problems)))).flat();

  const ownIgnore = join(home.configDir, 'shieldignore');
  const sharedIgnore = join(worktree, '.carryon', 'shieldignore');
  const sharedPatterns = readSmallFile(sharedIgnore)?.replaceAll('\r\n', '\n') ?? '';
  const trustDigest = hash('sha256', sharedPatterns);
  const isTrusted = allowances.trusted === trustDigest;
  if (sharedPatterns.trim() && !isTrusted) {
    const message = `${sharedIgnore} would loosen the shield, and is not in use as you have not trusted this version of it.`;
    problems.push(new CarryonError('untrusted-settings', message, 'Read it, then run `carryon shield trust`.'));
  }
  const patterns = problem ? '' : `${readSmallFile(ownIgnore) ?? ''}\n${isTrusted ? sharedPatterns : ''}`;
  const ignores = patterns.trim() ? (await loadPacks()).parseIgnoreFile(patterns) : undefined;

  const { prompts, disabledRules, inlineAllow } = config.shield;
  return {
    config,
    policy: {
      rules,
      prompts,
      disabledRules,
      inlineAllow: inlineAllow || isTrusted,
      allow: allowances.allow,
      grants: allowances.grants,
    },
    allowances,
    isIgnored: (path) => ignores?.(relative(worktree, path)) ?? false,
    trustDigest,
    problems,
    inputs: [home.configFile, allowancesFile(home), ...packFolders, ...packs, ownIgnore, sharedIgnore],
  };
}

function packsIn(folder: string, problems: unknown[]): string[] {
  try {
    const names = existsSync(folder) ? readdirSync(folder).sort() : [];
    return names.filter((name) => /\.(?:json|ya?ml)$/i.test(name)).map((name) => join(folder, name));
  } catch (error) {
    problems.push(error);
    return [];
  }
}

async function readPack(path: string, problems: unknown[]): Promise<CustomRule[]> {
  try {
    const text = readSmallFile(path);
    if (text !== undefined) return (await loadPacks()).parseRulePack(text, path);
    problems.push(
      new CarryonError(
        'invalid-rule-pack',
        `${path} cannot be read, or is over 1 MiB.`,
        'Until then its rules are off.',
      ),
    );
  } catch (error) {
    problems.push(error);
  }
  return [];
}
