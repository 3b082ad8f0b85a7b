import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve, sep } from 'node:path';
import type { Place } from '@carryon/core';
import type { Places } from '../services/places.ts';

/** A folder that is gone cannot be asked how it was spelled, and these systems do not mind a letter's case. */
const folded = (path: string) => (['win32', 'darwin'].includes(process.platform) ? path.toLowerCase() : path);

/** A test for the places in `folders`, and for every clone and worktree of a repository that one of them is in. */
export function exclusion(folders: readonly string[], places: Places): (place: Place) => Promise<boolean> {
  const paths = folders
    .map((folder) => resolve(folder.replace(/^~/, () => homedir())))
    .flatMap((path) => (existsSync(path) ? [path, realpathSync.native(path)] : path));
  return async ({ project, worktree }) => {
    for (const path of paths) {
      const isInside = folded(worktree + sep).startsWith(folded(path.endsWith(sep) ? path : path + sep));
      if (isInside || (await places.of(path)).project === project) return true;
    }
    return false;
  };
}
