import { CarryonError, type Omission, type Place } from '@carryon/core';
import { requireRepository } from '../snapshot/drift.ts';
import { planPatch } from '../snapshot/plan.ts';
import { writeAll } from '../snapshot/write.ts';
import type { Replayable } from './replayable.ts';

export interface Applied {
  /** `none` if the handoff has no patch, and `present` if the tree already holds its changes. */
  state: 'applied' | 'declined' | 'conflicts' | 'present' | 'none';
  /** The files that were changed, or that conflict. */
  paths: string[];
  omitted: Omission[];
}

/**
 * Applies a handoff's patch to the worktree `here`, if it fits and `consent` agrees to the paths that would change.
 * The user's index is not touched. Unless the result is `applied`, neither is anything else.
 */
export async function applyPatch(
  source: Replayable,
  here: Place,
  consent: (paths: string[]) => Promise<boolean>,
): Promise<Applied> {
  const patch = await source.patch();
  if (!patch) return { state: 'none', paths: [], omitted: [] };
  if (source.place.worktree !== here.worktree) {
    const message = `That session worked on another project, in ${source.place.worktree}.`;
    throw new CarryonError('other-project', message, 'Run this in a checkout of that project.');
  }
  const plan = async () => planPatch(await requireRepository(here.worktree), patch, { trusted: !source.isShared });
  const { omitted } = patch;
  const offered = await plan();
  if (offered.state === 'applies' && !(await consent(offered.paths))) return { state: 'declined', paths: [], omitted };

  // The tree may have changed while the user was deciding.
  const { state, paths, writes } = offered.state === 'applies' ? await plan() : offered;
  writeAll(here.worktree, writes);
  return { state: state === 'applies' ? 'applied' : state, paths, omitted };
}

/** Whether there is a patch to offer. If it is damaged or unsafe, the baton says so. */
export function canApply(source: Replayable, here: Place): Promise<boolean> {
  return applyPatch(source, here, async () => false).then(
    ({ state }) => state === 'declined',
    () => false,
  );
}
