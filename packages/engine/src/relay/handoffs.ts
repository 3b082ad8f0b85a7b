import { type Handoff, type HandoffReason, inherit, isBare, type Notes, type Session } from '@carryon/core';
import { foldSession } from '@carryon/memory';
import { catchUp } from '../ingest.ts';
import type { Services } from '../services.ts';

/** A session's handoff as it would be written now, from what the archive already holds. It changes nothing. */
export async function draftHandoff(services: Services, session: Session, reason?: HandoffReason): Promise<Handoff> {
  const { store } = services.archive;
  const stored = await store.handoff(session.id);
  const predecessor = await findPredecessor(services, session.id);
  const { state, position } = await foldSession(store, session.id, {
    saved: stored?.predecessor === predecessor?.sessionId ? stored : undefined,
    inherited: predecessor && inherit(predecessor.state),
  });
  return {
    version: 1,
    sessionId: session.id,
    harness: session.harness,
    cwd: session.cwd,
    branch: session.branch,
    reason: reason ?? stored?.reason ?? 'checkpoint',
    writtenAt: services.now().toISOString(),
    requestedAt: stored?.requestedAt,
    predecessor: predecessor?.sessionId,
    position,
    state,
    notes: stored?.notes ?? (predecessor?.notes && lasting(predecessor.notes)),
  };
}

/** The notes that stay true for a successor. The next step was its first. */
function lasting({ next: _, ...notes }: Notes): Notes | undefined {
  return Object.values(notes).some((value) => value !== undefined) ? notes : undefined;
}

/**
 * The handoff whose work a session carries on: the last one that it got whole, or else one that it got a brief of,
 * if its first prompt was too short to open a new topic.
 */
async function findPredecessor({ archive: { store } }: Services, sessionId: string): Promise<Handoff | undefined> {
  const received = (await store.receipts({ to: sessionId })).filter(({ from }) => from !== sessionId);
  const whole = received.find(({ form }) => form === 'whole');
  if (whole) return store.handoff(whole.from);
  const brief = received.find(({ occasion }) => occasion !== 'resume');
  const [first] = brief ? await store.events(sessionId, { kind: 'prompt', limit: 1 }) : [];
  return brief && first?.kind === 'prompt' && !first.via && isBare(first) ? store.handoff(brief.from) : undefined;
}

/**
 * Catches up with a session and writes its handoff; undefined if it has no events yet. A `request` is the user's or
 * the agent's own: it replaces the notes that it names. Every other write keeps them, and refreshes the state.
 */
export async function writeHandoff(services: Services, sessionId: string, reason?: HandoffReason, notes?: Notes) {
  const { archive } = services;
  const run = await archive.store.run(sessionId);
  if (run) await catchUp(services, run);
  const session = await archive.store.session(sessionId);
  if (!session) return undefined;
  const draft = await draftHandoff(services, session, reason);
  return archive.updateHandoff(sessionId, session, (present) => {
    const kept = present?.notes ?? draft.notes;
    return {
      ...draft,
      requestedAt: reason === 'request' ? draft.writtenAt : present?.requestedAt,
      notes: notes ? { ...kept, ...notes } : kept,
    };
  });
}
