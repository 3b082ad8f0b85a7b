import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';
import type { Place } from '@carryon/core';
import type { Home } from '../system/home.ts';

export const projectsDir = ({ dataDir }: Home) => join(dataDir, 'projects');

/** Whether a place may have entries or plans. It spares all others the loading of what reads them. */
export function hasKnowledge(home: Home, { project, worktree }: Place): boolean {
  const shared = ['knowledge', 'plans'].map((name) => join(worktree, '.carryon', name));
  return [join(projectsDir(home), project), join(home.dataDir, 'knowledge'), ...shared].some((path) =>
    existsSync(path),
  );
}

/** Whether `id` is an entry's or a plan's, and not an event's or a session's. */
export const isKnowledgeId = (id: string) => /^(?:personal|team|global):/.test(id);

/** Takes a project's personal entries and plans along when its id changes, as it does with the first commit. */
export function moveKnowledge(home: Home, from: string, to: string): void {
  const source = join(projectsDir(home), from);
  if (from !== to && existsSync(source)) merge(source, join(projectsDir(home), to));
}

/** Nothing is overwritten: journals are joined, and any other name that is taken gains a suffix. */
function merge(source: string, target: string): void {
  if (!existsSync(target)) {
    mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
    renameSync(source, target);
    return;
  }
  for (const child of readdirSync(source, { withFileTypes: true })) {
    const from = join(source, child.name);
    const to = join(target, child.name);
    // A plan's folder stays whole.
    if (child.isDirectory() && parse(source).base !== 'plans') merge(from, to);
    else if (/\.jsonl$|^TAGS\.md$/.test(child.name)) appendFileSync(to, readFileSync(from), { mode: 0o600 });
    else if (child.name !== 'README.md' || !existsSync(to)) renameSync(from, freePath(to));
  }
  rmSync(source, { recursive: true });
}

function freePath(path: string): string {
  const { dir, name, ext } = parse(path);
  return existsSync(path) ? freePath(join(dir, `${name}-moved${ext}`)) : path;
}
