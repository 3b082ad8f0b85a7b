import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Library, ReviewOptions } from '@carryon/memory/knowledge';
import type { Services } from '../../services/services.ts';
import { readGit } from '../../system/git.ts';

export function reviewOptions({ config }: Services, { options }: Library): ReviewOptions {
  return { staleDays: config.knowledge.staleDays, changes: (paths, since) => changes(options.worktree, paths, since) };
}

/** A file's own time is no guide after a clone or a change of branch, so that of its last commit bounds it. */
async function changes(root: string, paths: string[], since: string): Promise<Map<string, Date>> {
  const [log, differing, tracked] = await Promise.all([
    readGit(root, 'log', `--since=${since}T00:00`, '--format=%x01%ct', '--name-only', '--no-renames', '-z'),
    readGit(root, 'diff-index', '--numstat', '-z', 'HEAD'),
    readGit(root, 'ls-files', '-z'),
  ]);
  const committedAt = new Map<string, number>();
  for (const commit of (log ?? '').split('\x01').reverse()) {
    const [seconds, ...files] = commit.split(/\0\n?/);
    // To the end of that second, which is all that git records.
    for (const file of files) committedAt.set(file, Number(seconds) * 1000 + 999);
  }
  const clean = new Set(log === undefined ? [] : tracked?.split('\0'));
  for (const line of differing?.split('\0') ?? []) clean.delete(line.replace(/^\S+\t\S+\t/, ''));
  return new Map(
    paths.map((path) => {
      const writtenAt = statSync(join(root, path)).mtimeMs;
      return [path, new Date(clean.has(path) ? Math.min(writtenAt, committedAt.get(path) ?? 0) : writtenAt)];
    }),
  );
}
