import { hash } from 'node:crypto';
import { appendFileSync, existsSync, lstatSync, mkdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Checkout, Report } from '@carryon/autopilot';
import { CarryonError } from '@carryon/core';
import { readText } from '../config/load.ts';
import { nulSplit, readGit, runGit } from '../system/git.ts';

/** Changed and untracked files, as paths from the worktree's root. */
export async function dirtyPaths(worktree: string): Promise<string[]> {
  const status = await runGit(worktree, ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all']);
  return nulSplit(status).map((entry) => entry.slice(3));
}

export async function describeCheckout(worktree: string): Promise<Checkout & { head: string }> {
  const [head, own, common] =
    (await readGit(worktree, 'rev-parse', 'HEAD', '--git-dir', '--git-common-dir'))?.split('\n') ?? [];
  if (!head || !own || !common) {
    throw new CarryonError(
      'autopilot-no-repository',
      `${worktree} is not a git repository with a commit.`,
      'Autopilot needs one, to tell progress and to keep it.',
    );
  }
  const branch = await readGit(worktree, 'symbolic-ref', '--short', '--quiet', 'HEAD');
  const isLinkedWorktree = resolve(worktree, own) !== resolve(worktree, common);
  return { head, branch, isLinkedWorktree, dirty: await dirtyPaths(worktree) };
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
