export const PROTECTED_BRANCHES = ['main', 'master', 'trunk', 'develop', 'dev'];

export interface Checkout {
  /** Absent when HEAD is detached. */
  branch?: string;
  /** Changed and untracked files, the spec aside. */
  dirty: readonly string[];
  isLinkedWorktree: boolean;
}

export interface Preflight {
  refusal?: { code: 'protected-branch' | 'detached-head' | 'dirty-tree'; cause: string };
  warning?: string;
}

/** Whether a run may start here. In a protected branch's name, a final `*` stands for any ending. */
export function preflight(
  { branch, dirty, isLinkedWorktree }: Checkout,
  protectedBranches: readonly string[] = PROTECTED_BRANCHES,
): Preflight {
  if (!branch) return { refusal: { code: 'detached-head', cause: 'HEAD is on no branch, so commits could be lost.' } };
  if (protectedBranches.some((name) => (name.endsWith('*') ? branch.startsWith(name.slice(0, -1)) : name === branch)))
    return { refusal: { code: 'protected-branch', cause: `${branch} is a protected branch.` } };
  if (dirty.length > 0) {
    const names = [...dirty.slice(0, 3), ...(dirty.length > 3 ? [`${dirty.length - 3} more`] : [])].join(', ');
    return { refusal: { code: 'dirty-tree', cause: `There are uncommitted changes: ${names}.` } };
  }
  return isLinkedWorktree ? {} : { warning: 'This is your main checkout, not a worktree of its own.' };
}
