import type { Baton, HostEventOf, Run, Worktree } from '@carryon/core';
import type { Services } from '../services.ts';
import { deliver, specialOccasion } from './deliver.ts';
import { writeHandoff } from './handoffs.ts';
import { offersFor } from './offers.ts';

type StartSource = HostEventOf<'start'>['source'];

/** Decides what a starting session is given, and leaves the receipt. `before` is the run that this one resumes. */
export async function batonAtStart(
  services: Services,
  { source, run, place, before }: { source: StartSource; run: Run; place: Worktree; before?: Run },
): Promise<Baton | undefined> {
  const to = run.sessionId;
  const { automatic } = services.config.handoff;
  if (source === 'compaction' || (source === 'resume' && (await missedCompaction(services, run)))) {
    if (!automatic) return undefined;
    const handoff = await writeHandoff(services, to, 'compaction');
    return handoff && deliver(services, { handoff, to, place, occasion: 'compaction' });
  }
  // A fork holds all that its parent did, and its parent may still be running.
  if (source === 'fork') return undefined;

  for await (const { handoff, receipts } of offersFor(services, run, place)) {
    if (source === 'resume' && !(await isNewsTo(services, to, handoff.state.updatedAt, before))) continue;
    const usual = source === 'new' ? 'start' : source;
    const occasion = source === 'resume' ? usual : (specialOccasion(handoff) ?? usual);
    if (!automatic && occasion !== 'handoff') continue;
    const baton = await deliver(services, { handoff, to, place, occasion, receipts });
    if (baton) return baton;
  }
  return undefined;
}

/** Whether the session was compacted and never got its baton: carryon was not installed then, or was not running. */
async function missedCompaction(services: Services, { sessionId }: Run): Promise<boolean> {
  const { store } = services.archive;
  const compactions = (await writeHandoff(services, sessionId, 'checkpoint'))?.state.compactions ?? 0;
  if (compactions === 0) return false;
  const last = (await store.events(sessionId, { kind: 'compaction', limit: compactions })).at(-1);
  const [receipt] = await store.receipts({ from: sessionId, to: sessionId, limit: 1 });
  // The harness stamps a compaction at about the time that it asks for the baton, before or after.
  return !receipt || Date.parse(receipt.deliveredAt) < Date.parse(last?.at ?? '') - 60_000;
}

/** A resumed session holds its own history. It lacks only what others did here while it was away. */
async function isNewsTo({ archive }: Services, sessionId: string, workedAt = '', before?: Run): Promise<boolean> {
  const leftAt = before?.end?.at ?? (await archive.store.handoff(sessionId))?.state.updatedAt;
  return leftAt !== undefined && workedAt > leftAt;
}
