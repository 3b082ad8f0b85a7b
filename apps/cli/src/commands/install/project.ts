import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, relative, resolve, sep } from 'node:path';
import type { Harness, Installer, InstallPlan } from '@carryon/core';
import { readGit } from '@carryon/engine/internal';
import { installerOf } from '../../harnesses.ts';

const NOTHING: InstallPlan = { changes: [], apply() {} };

export function together(plans: InstallPlan[]): InstallPlan {
  return {
    changes: plans.flatMap(({ changes }) => changes),
    apply() {
      for (const plan of plans) plan.apply();
    },
  };
}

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

export async function addToProject(harness: Harness, project: string): Promise<void> {
  const installer = await installerOf(harness, { project });
  if (installer) together([await planIgnoring(installer, project, true), installer.planInstall()]).apply();
}
