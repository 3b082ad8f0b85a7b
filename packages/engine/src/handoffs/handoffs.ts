import {
  CarryonError,
  type Handoff,
  type HandoffReason,
  inherit,
  type Notes,
  type Run,
  type Session,
  type SessionState,
} from '@carryon/core';
import { asksToGoOn, isBare, isCurrent } from '@carryon/core/internal';
import { foldSession } from '@carryon/memory';
import { catchUp } from '../archive/ingest.ts';
import { sessionHealth } from '../archive/sessions.ts';
import type { Services } from '../services/services.ts';
import { type SnapshotOptions, takeSnapshot } from '../snapshot/take.ts';
import { Leases } from '../system/leases.ts';
import { statOf, worktreePath } from '../system/worktree.ts';

/** The mode of a run that stands for a handoff which another tool had waiting. */
export const IMPORTED = 'imported';

/** A session's handoff as it would be written now, from what the archive already holds. It changes nothing. */
export async function draftHandoff(services: Services, session: Session, reason?: HandoffReason): Promise<Handoff> {
  const stored = await services.archive.store.handoff(session.id);
  const { state, position, predecessorId, predecessor } = await foldWithForebears(services, session.id, stored);
  const { score, state: condition } = await sessionHealth(services, session.id);
  return {
    version: 1,
    sessionId: session.id,
    harness: session.harness,
    cwd: session.cwd,
    branch: stored?.snapshot ? stored.snapshot.branch : session.branch,
    reason: reason ?? stored?.reason ?? 'checkpoint',
    writtenAt: services.now().toISOString(),
    requestedAt: stored?.requestedAt,
    predecessor: predecessorId,
    position,
    state,
    notes: stored?.notes ?? (predecessor?.notes && notesToInherit(predecessor.notes)),
    health: { score, state: condition },
    snapshot: stored?.snapshot,
  };
}

/**
 * A session's state, which goes on from its predecessor's. A state that an earlier version folded is folded again,
 * unless what it inherited is no longer there to be read. `heirs` guards against two that have replayed each other.
 */
async function foldWithForebears(services: Services, sessionId: string, stored?: Handoff, heirs: string[] = []) {
  const { store } = services.archive;
  const predecessorId = await findPredecessor(services, sessionId);
  const predecessor = predecessorId === undefined ? undefined : await store.handoff(predecessorId);
  const isOrphan = predecessorId !== undefined && predecessor === undefined;
  const saved =
    stored && stored.predecessor === predecessorId && (isCurrent(stored.state) || isOrphan) ? stored : undefined;

  let before: SessionState | undefined = predecessor?.state;
  if (predecessor && !saved && !isCurrent(predecessor.state) && !heirs.includes(predecessor.sessionId)) {
    ({ state: before } = await foldWithForebears(services, predecessor.sessionId, predecessor, [...heirs, sessionId]));
  }
  const folded = await foldSession(store, sessionId, { saved, inherited: before && inherit(before) });
  return { ...folded, predecessorId, predecessor };
}

/** The notes that stay true for a successor. The next step was its first. */
function notesToInherit({ next: _, ...notes }: Notes): Notes | undefined {
  return Object.values(notes).some((value) => value !== undefined) ? notes : undefined;
}

/**
 * The session whose work this one carries on: the last whose handoff it got whole, or else one that it got a brief
 * of, if its first prompt opened no new topic or it fetched the rest.
 * A shared handoff is linked to, but never inherited from.
 */
export async function findPredecessor(
  { archive: { store } }: Services,
  sessionId: string,
): Promise<string | undefined> {
  const received = (await store.receipts({ to: sessionId })).filter(({ from }) => from !== sessionId);
  const wholes = received.filter(({ form }) => form === 'whole');
  for (const { from } of wholes) if (await store.session(from)) return from;
  if (wholes[0]) return wholes[0].from;
  const brief = received.find(({ occasion }) => occasion !== 'resume');
  if (!brief) return undefined;
  const [first] = await store.events(sessionId, { kind: 'prompt', limit: 1 });
  if (first?.kind === 'prompt' && !first.via && (isBare(first) || asksToGoOn(first))) return brief.from;
  const recalls = await store.recalls({ to: sessionId, limit: 1000 });
  return recalls.some(({ occasion, ids }) => occasion === 'tool' && String(ids) === brief.from)
    ? brief.from
    : undefined;
}

/**
 * Catches up with a session and writes its handoff; undefined if it has no events yet. A `request` is the user's or
 * the agent's own: it replaces the notes that it names. Every other write keeps them, and refreshes the state.
 * `include` names more files for the patch, by absolute path.
 */
export async function writeHandoff(
  services: Services,
  sessionId: string,
  reason?: HandoffReason,
  notes?: Notes,
  include: string[] = [],
) {
  const { archive } = services;
  const run = await archive.store.run(sessionId);
  if (run) await catchUp(services, run);
  const session = await archive.store.session(sessionId);
  if (!session) return undefined;
  const draft = await draftHandoff(services, session, reason);
  const added = include.map((path) => fileIn(session.worktree, path));
  const isOver = run !== undefined && !new Leases(services.shields.home).isLive(run);
  const options = snapshotOptions(draft, run, isOver, reason, added);
  const snapshot = options && (await takeSnapshot(services, draft, session, options));
  return archive.updateHandoff(sessionId, session, (present) => {
    const kept = present?.notes ?? draft.notes;
    return {
      ...draft,
      requestedAt: reason === 'request' ? draft.writtenAt : present?.requestedAt,
      notes: notes ? { ...kept, ...notes } : kept,
      branch: snapshot ? snapshot.branch : draft.branch,
      snapshot: snapshot ?? present?.snapshot,
    };
  });
}

/** How to take a snapshot, or undefined to keep the last one: a later tree is not what the session left. */
function snapshotOptions(
  { snapshot, state }: Handoff,
  run: Run | undefined,
  isOver: boolean,
  reason: HandoffReason | undefined,
  include: string[],
): SnapshotOptions | undefined {
  if (reason === 'clear' || reason === 'exit') return { hurry: true };
  if (reason === 'request' && (!isOver || !snapshot || include.length > 0)) return { include };
  // A session that has only just been resumed has had no part in the present tree.
  const isAtWork = !run || (state.updatedAt ?? '') >= run.startedAt;
  if (!isOver && (reason === 'compaction' || (reason === 'checkpoint' && isAtWork))) return {};
  // After a crash, or an exit that left no time, the tree may still be as it was.
  const isFinal = snapshot && snapshot.takenAt >= (run?.end?.at ?? state.updatedAt ?? '');
  return isFinal ? undefined : { hurry: true, late: true };
}

function fileIn(worktree: string, absolute: string): string {
  const path = worktreePath(worktree, absolute);
  if (path && !statOf(worktree, path)?.isDirectory()) return path;
  throw new CarryonError('usage', `${absolute} is not a file in ${worktree}.`, 'Name each file of that worktree.');
}
