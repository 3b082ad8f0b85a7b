import { CarryonError, type Drift, type PatchFit, type SeenFile } from '@carryon/core';
import { readGit } from '../system/git.ts';
import { fileAt } from '../system/worktree.ts';
import { isUnchanged } from '../working-set/describe.ts';
import type { Patch } from './capture.ts';
import { planPatch } from './plan.ts';
import { openRepository, type Repository } from './repository.ts';

/** What a handoff recorded of a tree. */
export interface Recorded {
  branch?: string;
  /** Null if there was no commit yet. */
  head?: string | null;
  files: SeenFile[];
}

const COMMITS_NAMED = 5;

/** Compares the worktree at `root` with what was recorded. Outside git, only files are compared. */
export async function findDrift(root: string, { branch, head, files }: Recorded): Promise<Drift> {
  const repository = await openRepository(root);
  const existed = ({ stamp, digest }: SeenFile) => stamp !== undefined || digest !== undefined;
  const pathsOf = (test: (file: SeenFile) => unknown) => files.filter(test).map(({ path }) => path);
  return {
    // Transcripts call a detached HEAD a branch of that name.
    branch:
      repository && branch && branch !== 'HEAD' && branch !== repository.branch
        ? { was: branch, now: repository.branch }
        : undefined,
    head: repository && head !== undefined ? await headMove(repository, head ?? undefined) : undefined,
    underWay: repository?.underWay,
    missing: pathsOf((file) => existed(file) && !fileAt(root, file.path)),
    changed: pathsOf((file) => fileAt(root, file.path) && !isUnchanged(root, file)),
  };
}

async function headMove({ root, head: now }: Repository, was: string | undefined): Promise<Drift['head']> {
  if (!now || (was && now.startsWith(was))) return undefined;
  const [counted, log] = await Promise.all([
    readGit(root, 'rev-list', '--count', '--left-right', was ? `${was}...${now}` : now, '--'),
    readGit(root, 'rev-list', `--max-count=${COMMITS_NAMED}`, '--oneline', was ? `${was}..${now}` : now, '--'),
  ]);
  const [lost = 0, gained = 0] = counted?.split('\t').map(Number) ?? [];
  const commits = log ? log.split('\n') : [];
  return { was, now, counts: counted === undefined ? undefined : { gained, lost }, commits };
}

/** How a patch stands to the worktree at `root`. A patch that cannot be read is an answer, not an error. */
export async function findFit(root: string, read: () => Patch, trust: { trusted: boolean }): Promise<PatchFit> {
  try {
    const { state, paths } = await planPatch(await requireRepository(root), read(), trust);
    return state === 'conflicts' ? { state, paths } : { state };
  } catch (error) {
    return { state: 'unusable', reason: error instanceof Error ? error.message : String(error) };
  }
}

export async function requireRepository(root: string): Promise<Repository> {
  const repository = await openRepository(root);
  if (repository) return repository;
  throw new CarryonError(
    'no-repository',
    `A patch needs git, and ${root} is not a git worktree.`,
    'Run this in a clone.',
  );
}
