import { pathKey } from '@carryon/core/internal';

/** `path` from the root of its worktree, if it lies inside. Both may come from another kind of system. */
export function shortPath(path: string, worktree: string): string {
  return worktree && pathKey(path).startsWith(pathKey(worktree)) && /[\\/]/.test(path.charAt(worktree.length))
    ? path.slice(worktree.length + 1)
    : path;
}
