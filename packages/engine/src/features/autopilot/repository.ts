import { hash } from 'node:crypto';
import { appendFileSync, existsSync, lstatSync, mkdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Checkout, Report } from '@carryon/autopilot';
import { CarryonError } from '@carryon/core';
import { dirtyPaths, openRepository } from '../../snapshot/repository.ts';
import { readText } from '../../system/files.ts';
import { nulSplit, readGit, runGit } from '../../system/git.ts';

export async function describeCheckout(worktree: string): Promise<Checkout & { head: string }> {
  const repository = await openRepository(worktree);
  if (!repository?.head) {
    throw new CarryonError(
      'autopilot-no-repository',
      `${worktree} is not a git repository with a commit.`,
      'Autopilot needs one, to tell progress and to keep it.',
    );
  }
  const { head, branch, gitDir, commonDir } = repository;
  return { head, branch, isLinkedWorktree: gitDir !== commonDir, dirty: await dirtyPaths(worktree) };
}

/** Changes with a commit, and with any change to a file that git does not ignore. */
export async function fingerprint(worktree: string): Promise<string> {
  const [head, changes, untracked] = await Promise.all([
    runGit(worktree, ['rev-parse', 'HEAD']),
    // `git diff` would lock and rewrite the index, even with --no-optional-locks.
    runGit(worktree, ['diff-index', '--patch', '--full-index', 'HEAD', '--']),
    runGit(worktree, ['ls-files', '-z', '--others', '--exclude-standard']),
  ]);
  const stamps = nulSplit(untracked).map((path) => [
    path,
    lstatSync(join(worktree, path), { throwIfNoEntry: false })?.mtimeMs,
  ]);
  return hash('sha256', Buffer.concat([head, changes, Buffer.from(JSON.stringify(stamps))]));
}

/** The oldest first. */
export async function commitsSince(worktree: string, base: string): Promise<Report['commits']> {
  const log = await readGit(worktree, 'log', '--reverse', '--format=%h %s', `${base}..HEAD`, '--');
  return [...(log ?? '').matchAll(/^(\w+) (.*)/gm)].map(([, id = '', subject = '']) => ({ id, subject }));
}

/** Linked worktrees share one `info/exclude`, and git says where that is. */
export async function exclude(worktree: string, pattern: string): Promise<void> {
  const path = resolve(
    worktree,
    (await runGit(worktree, ['rev-parse', '--git-path', 'info/exclude'])).toString().trimEnd(),
  );
  const text = existsSync(path) ? readText(path) : '';
  if (text.split(/\r?\n/).includes(pattern)) return;
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, `${/[^\n]$/.test(text) ? '\n' : ''}${pattern}\n`);
}

/** Makes a worktree beside this one, on a new branch from HEAD, and returns its path. */
export async function addWorktree(worktree: string, topic: string): Promise<string> {
  const slug =
    topic
      .toLowerCase()
      .match(/[\p{L}\d]+/gu)
      ?.join('-') ?? 'run';
  for (let number = 1; ; number++) {
    const name = number === 1 ? slug : `${slug}-${number}`;
    const path = join(dirname(worktree), `${basename(worktree)}-${name}`);
    if (existsSync(path) || (await readGit(worktree, 'rev-parse', '--verify', `refs/heads/autopilot-${name}`)))
      continue;
    await runGit(worktree, ['worktree', 'add', '-b', `autopilot-${name}`, path]);
    return path;
  }
}
