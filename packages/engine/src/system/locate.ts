import { hash } from 'node:crypto';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, resolve } from 'node:path';
import type { Worktree } from '@carryon/core';
import { readGit } from './git.ts';

/** The branches whose history names a repository, in order. An orphan branch such as gh-pages has another root. */
const TRUNKS = ['refs/remotes/origin/HEAD', 'refs/heads/main', 'refs/heads/master', 'HEAD'];

const digest = (kind: string, value: string) => hash('sha256', `${kind}\n${value}`).slice(0, 16);

/** The project id that a folder has when no repository names it. */
export const folderProject = (path: string) => digest('folder', path);

/**
 * The project and worktree that `cwd` is in. A project is named by `git config carryon.project` if that is set, else
 * by its first commit, which every clone and worktree shares; a shallow clone by its origin; anything else by its path.
 */
export async function locate(cwd: string): Promise<Worktree> {
  // A path from another kind of machine means nothing here.
  if (!isAbsolute(cwd)) return { project: folderProject(cwd), worktree: cwd };
  let nearest = cwd;
  while (!existsSync(nearest) && dirname(nearest) !== nearest) nearest = dirname(nearest);

  const repository = await identifyRepository(nearest);
  // A deleted folder, such as a finished worktree, still belongs to the repository around it.
  if (nearest !== cwd) return { project: repository?.project ?? folderProject(cwd), worktree: cwd };
  const worktree = realpathSync.native(repository?.root ?? cwd);
  const { ino, birthtimeNs } = statSync(worktree, { bigint: true });
  return {
    project: repository?.project ?? folderProject(worktree),
    worktree,
    origin: repository?.origin,
    // Inode numbers are reused, so one says nothing without its time of birth.
    marker: birthtimeNs > 0n ? `${ino}:${birthtimeNs}` : undefined,
  };
}

async function identifyRepository(
  cwd: string,
): Promise<{ root: string; project?: string; origin?: string } | undefined> {
  const [facts, settings, roots] = await Promise.all([
    readGit(cwd, 'rev-parse', '--is-shallow-repository', '--show-toplevel'),
    readGit(cwd, 'config', '--null', '--get-regexp', '^(carryon\\.project|remote\\.origin\\.url)$'),
    rootsOf(cwd, TRUNKS),
  ]);
  const [shallow, root] = facts?.split('\n') ?? [];
  if (!root) return undefined;
  const setting = (name: string) =>
    settings
      ?.split('\0')
      .findLast((entry) => entry.startsWith(`${name}\n`))
      ?.slice(name.length + 1);
  const chosen = setting('carryon.project');
  const url = setting('remote.origin.url');
  const first = shallow === 'true' ? undefined : roots?.includes('\n') ? await firstCommit(cwd) : roots;
  const origin = url && digest('origin', canonicalUrl(url));
  const project = (chosen && digest('name', chosen)) || (first && digest('commit', first)) || origin;
  return { root: resolve(root), project, origin };
}

/** The first commits of those of these branches that exist, a line each. Nearly always they share one. */
function rootsOf(cwd: string, branches: string[]): Promise<string | undefined> {
  return readGit(cwd, 'rev-list', '--ignore-missing', '--max-parents=0', '--first-parent', ...branches, '--');
}

async function firstCommit(cwd: string): Promise<string | undefined> {
  for (const trunk of TRUNKS) {
    const commit = await rootsOf(cwd, [trunk]);
    if (commit) return commit;
  }
  return undefined;
}

/** The same for a repository's HTTPS and SSH addresses, with or without credentials. */
function canonicalUrl(url: string): string {
  return url
    .replace(/^[a-z+]+:\/\//i, '')
    .replace(/^[^/]*@/, '')
    .replace(/:(?:\d+\/)?/, '/')
    .replace(/(?:\.git)?\/*$/, '')
    .toLowerCase();
}
