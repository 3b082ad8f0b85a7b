import { isAbsolute } from 'node:path';
import type { BatonSource, Chain, Drift, Handoff, Place, Snapshot } from '@carryon/core';
import { workingSet } from '@carryon/core/internal';
import type { ProjectShield } from '../secrets/project-shield.ts';
import type { Services } from '../services/services.ts';
import { findDrift, findFit } from '../snapshot/drift.ts';
import { unsealPatch } from '../snapshot/sealed.ts';
import { usedFiles } from '../snapshot/touched.ts';
import { fileAt, stampOf, statOf } from '../system/worktree.ts';
import { withSymbols } from '../working-set/describe.ts';

/**
 * A handoff with what can only be known now: its chain, how the worktree at `place` differs from it, and symbols for
 * the first `files` of its working set, if it was written in too much of a hurry for those. It changes nothing.
 */
export async function checkHandoff(
  services: Services,
  handoff: Handoff,
  place: Place,
  options: { files: number; drift: boolean },
): Promise<BatonSource> {
  const { snapshot } = handoff;
  const { worktree: root } = place;
  const source = { ...handoff, chain: await findChain(services, handoff) };
  if (!isAbsolute(root) || !statOf(root, '.')) return source;
  if (!snapshot) return { ...source, drift: options.drift ? await roughDrift(handoff, root) : undefined };

  const shield = await services.shields.of(place);
  const [drift, files] = await Promise.all([
    options.drift ? exactDrift(shield, snapshot, root) : undefined,
    withSymbols(shield, root, snapshot.files, workingSet(snapshot).slice(0, options.files)),
  ]);
  return { ...source, drift, snapshot: { ...snapshot, files } };
}

async function exactDrift(shield: ProjectShield, snapshot: Snapshot, root: string): Promise<Drift> {
  const { branch, head, files, patch } = snapshot;
  const drift = await findDrift(root, { branch, head: head ?? (branch ? null : undefined), files });
  if (root !== snapshot.root) drift.worktree = root;
  if (!patch?.sealed) return drift;
  const stamps = new Map(files.map(({ path, stamp }) => [path, stamp]));
  const isAsLeft = patch.files.every(({ path }) => stamps.has(path) && stamps.get(path) === stampOf(root, path));
  const read = () => unsealPatch(shield, patch);
  return { ...drift, patch: isAsLeft ? { state: 'present' } : await findFit(root, read, { trusted: true }) };
}

/** For a session that ended unseen, there is only what its transcript says, and the times of the files that it edited. */
async function roughDrift(handoff: Handoff, root: string): Promise<Drift> {
  const edited = usedFiles(handoff, root).flatMap(({ path, isEdited }) => (isEdited ? path : []));
  const lastActive = Date.parse(handoff.state.updatedAt ?? '');
  return {
    ...(await findDrift(root, { branch: handoff.branch, files: [] })),
    missing: edited.filter((path) => !fileAt(root, path)),
    changed: edited.filter((path) => Math.floor(fileAt(root, path)?.mtimeMs ?? 0) > lastActive),
  };
}

/** The sessions before and after a handoff. Two that have replayed each other form a loop, which is followed once. */
async function findChain({ archive: { store } }: Services, { sessionId, predecessor }: Handoff): Promise<Chain> {
  const predecessors: string[] = [];
  for (let id = predecessor; id !== undefined && id !== sessionId && !predecessors.includes(id); ) {
    predecessors.push(id);
    id = (await store.handoff(id))?.predecessor;
  }
  const successors: string[] = [];
  for (const to of new Set((await store.receipts({ from: sessionId })).map((receipt) => receipt.to))) {
    if ((await store.handoff(to))?.predecessor === sessionId) successors.push(to);
  }
  return { predecessors, successors };
}
