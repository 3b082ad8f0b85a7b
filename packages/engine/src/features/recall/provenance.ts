/** What git knows of a file's lines, as far as it helps to find the edits that wrote them. */
import { extname } from 'node:path';
import { readGit } from '../../system/git.ts';

export interface Commit {
  id: string;
  subject: string;
  author: string;
  /** When it was first made. A rebase leaves this as it is. */
  at: string;
  /** When it came to hold what it does now. */
  committedAt: string;
}

const LITERAL = ['--literal-pathspecs', '-c', 'core.quotePath=false'];

/** The commit that `name` means, if any. */
export async function findCommit(worktree: string, name: string): Promise<Commit | undefined> {
  const format = '--format=%H%x00%s%x00%an%x00%aI%x00%cI';
  const object = await readGit(worktree, 'rev-parse', '--verify', '--end-of-options', name);
  const found = object && (await readGit(worktree, 'log', '-1', format, `${object}^{commit}`, '--'));
  const [id, subject = '', author = '', ...times] = found?.split('\0') ?? [];
  const [at = '', committedAt = ''] = times.map((time) => new Date(time).toISOString());
  return id ? { id, subject, author, at, committedAt } : undefined;
}

/** A file's path, and then those that it had before. A rename that is only staged counts too. */
export async function pathsOf(worktree: string, path: string, revision?: string): Promise<string[]> {
  const renames = ['--name-status', '-z', '-M', '--diff-filter=R'];
  const staged = revision ? [] : ((await readGit(worktree, 'diff', ...renames, 'HEAD', '--'))?.split('\0') ?? []);
  const index = staged.findIndex((name, at) => at % 3 === 2 && name === path);
  const committed = staged[index - 1] ?? path;
  const log = ['log', '--follow', '--format=', '--name-only', '-z', revision ?? 'HEAD', '--', committed];
  const earlier = (await readGit(worktree, ...LITERAL, ...log))?.split('\0') ?? [];
  const paths = [...new Set([path, committed, ...earlier])].filter(Boolean);
  return revision || earlier.some(Boolean) ? paths : [...paths, ...(await vanishedLike(worktree, path))];
}

/** If just one tracked file of this type is gone, an untracked one is most likely that under a new name. */
async function vanishedLike(worktree: string, path: string): Promise<string[]> {
  const deleted = (await readGit(worktree, 'ls-files', '--deleted', '-z'))?.split('\0') ?? [];
  const [only, other] = deleted.filter((name) => name && extname(name) === extname(path));
  return only && !other ? pathsOf(worktree, only, 'HEAD') : [];
}

/** The commit that brought each line, past moves and changes of white space. A line not yet committed has none. */
export async function blame(worktree: string, path: string, range?: [number, number]) {
  const lines = range ? ['-C', '-L', range.join(',')] : [];
  const output = await readGit(worktree, ...LITERAL, 'blame', '--line-porcelain', '-w', '-M', ...lines, '--', path);
  const blamed = new Map<number, { commit: string; committedAt: Date; path: string }>();
  const record = /^([\da-f]{40,}) \d+ (\d+).*?^committer-time (\d+).*?^filename ([^\n]*)/gms;
  for (const [, commit = '', line, seconds, name = path] of output?.matchAll(record) ?? []) {
    if (/[^0]/.test(commit))
      blamed.set(Number(line), { commit, committedAt: new Date(Number(seconds) * 1000), path: name });
  }
  return blamed;
}

/** The text files that a commit added lines to, each with those lines' numbers and its whole text then. */
export async function* additionsOf(worktree: string, { id }: Commit) {
  const plain = ['--format=', '-M', '--no-ext-diff', '--no-textconv', '--diff-merges=off', '--diff-filter=AMR'];
  const records = (await readGit(worktree, 'show', ...plain, '--name-status', '-z', id))?.split('\0') ?? [];
  while (records.length > 1) {
    const paths = records.splice(0, records.shift()?.startsWith('R') ? 2 : 1);
    const patch = await readGit(
      worktree,
      ...LITERAL,
      'show',
      ...plain,
      '-U0',
      '--inter-hunk-context=0',
      '-w',
      id,
      '--',
      ...paths,
    );
    const lines = [...(patch ?? '').matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))? @@/gm)].flatMap(([, start, length = 1]) =>
      Array.from({ length: Number(length) }, (_, index) => Number(start) + index),
    );
    const path = paths.at(-1) ?? '';
    const text = lines.length > 0 ? await readGit(worktree, 'cat-file', 'blob', `${id}:${path}`) : undefined;
    if (text !== undefined) yield { path, lines, text };
  }
}
