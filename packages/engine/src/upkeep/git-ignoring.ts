import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, relative, resolve, sep } from 'node:path';
import type { Installer, InstallPlan } from '@carryon/core';
import { readGit } from '../system/git.ts';

const NOTHING: InstallPlan = { changes: [], apply() {} };

/** Keeps a project's plugin out of `git status`, or stops doing so, in the clone's own list of what to ignore. */
export async function planIgnoring({ paths }: Installer, project: string, isWanted: boolean): Promise<InstallPlan> {
  const found = await readGit(project, 'rev-parse', '--git-path', 'info/exclude');
  if (found === undefined) return NOTHING;
  const path = resolve(project, found);
  // Worktrees share the list, so each has lines of its own. Put first, they come out again without a trace.
  const patterns = paths.map((each) => `/${relative(project, each).replaceAll(sep, '/')}\n`);
  const lines = Buffer.from(`# carryon, in ${JSON.stringify(project)}\n${patterns.join('')}`);
  const read = () => (existsSync(path) ? readFileSync(path) : Buffer.alloc(0));
  if (read().includes(lines) === isWanted) return NOTHING;
  return {
    changes: [{ action: 'edit', path }],
    apply() {
      const before = read();
      const at = before.indexOf(lines);
      const rest = at < 0 ? before : Buffer.concat([before.subarray(0, at), before.subarray(at + lines.length)]);
      mkdirSync(dirname(path), { recursive: true });
      if (isWanted) writeFileSync(path, Buffer.concat([lines, rest]));
      else if (rest.length > 0) writeFileSync(path, rest);
      else rmSync(path, { force: true });
    },
  };
}
