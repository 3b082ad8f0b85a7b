import { realpathSync, statSync } from 'node:fs';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import { CarryonError } from '@carryon/core';
import { readSmallFile, readText } from '../../system/files.ts';

/** A run's folder in its worktree. */
export const FOLDER = '.autopilot';

/** The spec's real path. It may be written as a mention, or in quotes. */
export function findSpec(given: string, cwd: string): string {
  const path = resolve(cwd, given.replace(/^@/, '').replace(/^(["'])(.*)\1$/s, '$2'));
  const refusal = (problem: string) =>
    new CarryonError(
      'autopilot-spec',
      `The spec ${path} ${problem}.`,
      'Write what is to be built in a file, and name that.',
    );
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw refusal('is not a file');
  if (!readText(path).trim()) throw refusal('is empty');
  return realpathSync.native(path);
}

/** A new worktree's own copy of a spec in `checkout`, if git brought it along as it now reads. */
export function specInWorktree(spec: string, checkout: string, worktree: string): string {
  const own = join(worktree, relative(checkout, spec));
  return readSmallFile(own) === readText(spec) ? own : spec;
}

/** An agent may need permission to read outside its worktree, so it is given a copy of a spec that lies there. */
export function specForAgent(spec: string, worktree: string): string {
  const way = relative(worktree, spec);
  return way.startsWith(`..${sep}`) || isAbsolute(way) ? join(worktree, FOLDER, 'SPEC.md') : spec;
}
