import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Snapshot } from '@carryon/core';
import { nulJoined, nulSplit, readGit, runGit } from '../system/git.ts';

/** A git worktree, and where its HEAD stands. */
export interface Repository extends Pick<Snapshot, 'root' | 'branch' | 'head' | 'underWay'> {
  gitDir: string;
  /** What all worktrees of the repository share. */
  commonDir: string;
  /** The hash that names its objects. */
  algorithm: string;
}

const UNDER_WAY = [
  ['rebase-merge', 'rebase'],
  ['rebase-apply', 'rebase'],
  ['MERGE_HEAD', 'merge'],
  ['CHERRY_PICK_HEAD', 'cherry-pick'],
  ['REVERT_HEAD', 'revert'],
] as const;

/** Undefined without git, or if `root` is not the root of a worktree. */
export async function openRepository(root: string): Promise<Repository | undefined> {
  const [facts, head, ref] = await Promise.all([
    readGit(root, 'rev-parse', '--show-prefix', '--show-object-format', '--git-dir', '--git-common-dir'),
    readGit(root, 'rev-parse', '--quiet', '--verify', 'HEAD'),
    readGit(root, 'symbolic-ref', '--quiet', 'HEAD'),
  ]);
  const [prefix, algorithm, own, common] = facts?.split('\n') ?? [];
  if (prefix || !algorithm || !own || !common) return undefined;
  const gitDir = resolve(root, own);
  const underWay = await operationIn(root, gitDir);
  const branch = ref?.replace(/^refs\/heads\//, '');
  return { root, branch, head, underWay, gitDir, commonDir: resolve(root, common), algorithm };
}

async function operationIn(root: string, gitDir: string): Promise<Repository['underWay']> {
  // A repository that keeps its refs in a reftable has no files for the last two.
  const hasTable = existsSync(join(gitDir, 'reftable'));
  for (const [marker, operation] of UNDER_WAY) {
    if (existsSync(join(gitDir, marker))) return operation;
    if (hasTable && marker.endsWith('_HEAD') && (await readGit(root, 'rev-parse', '--quiet', '--verify', marker)))
      return operation;
  }
  return undefined;
}

/** All that differs from HEAD or is untracked, but for what git ignores. A repository inside ends in a slash. */
export async function dirtyPaths(root: string, { submodules = true } = {}): Promise<string[]> {
  const status = ['status', '--porcelain', '-z', '--untracked-files=all', '--no-renames'];
  const records = nulSplit(await runGit(root, submodules ? status : [...status, '--ignore-submodules']));
  return records.map((record) => record.slice('XY '.length));
}

/** Those of `paths` that git stores through a program, such as LFS or git-crypt, and so not as they are on disk. */
export async function filteredPaths({ root }: Repository, paths: string[]): Promise<string[]> {
  const answers = nulSplit(await runGit(root, ['check-attr', '-z', '--stdin', 'filter'], { input: nulJoined(paths) }));
  return paths.filter((_, index) => !['unspecified', 'unset'].includes(answers[index * 3 + 2] ?? ''));
}

/** Those of `paths` that git ignores. */
export async function ignoredPaths({ root }: Repository, paths: string[]): Promise<string[]> {
  // The leading "./" keeps a name that starts with a colon from being read as pathspec magic.
  const input = nulJoined(paths.map((path) => `./${path}`));
  const output = await runGit(root, ['check-ignore', '-z', '--stdin', '--no-index'], { input }).catch((error) => {
    if (error.cause.code === 1) return Buffer.alloc(0);
    throw error;
  });
  return nulSplit(output).map((path) => path.slice('./'.length));
}
