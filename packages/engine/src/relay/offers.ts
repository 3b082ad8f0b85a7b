import type { Handoff, Run, Worktree } from '@carryon/core';
import { hasWork } from '@carryon/core/internal';
import { queueAutonote } from '../knowledge/autonote/session.ts';
import type { Services } from '../services.ts';
import { isAlive, isSameProcess } from '../system/processes.ts';
import { writeHandoff } from './handoffs.ts';

/** How far back a start looks. It bounds the cost of starting, however many sessions a worktree has had. */
const RUNS_CONSIDERED = 200;

export function isLive(run: Run): boolean {
  return !run.end && isAlive(run.process);
}

/** A handoff that a session may be given unasked. */
export interface Offer {
  handoff: Handoff;
  receipts: number;
}

/** Writes the handoff that a killed session had no chance to write. */
export async function recoverCrashed(services: Services, worktree: string): Promise<void> {
  const { store } = services.archive;
  for (const run of await store.runs({ worktree, limit: RUNS_CONSIDERED })) {
    if (run.end || isAlive(run.process)) continue;
    const handoff = await writeHandoff(services, run.sessionId, 'crash');
    // It may have been resumed meanwhile.
    if ((await store.run(run.sessionId))?.startedAt !== run.startedAt) continue;
    await store.putRun({ ...run, end: { at: handoff?.state.updatedAt ?? run.startedAt, reason: 'crash' } });
    await queueAutonote(services, run);
  }
}

/** Ends the session that a process has just cleared, if its own end went unheard: a harness allows that little time. */
export async function endCleared(services: Services, host: Pick<Run, 'process'>, successor: string, worktree: string) {
  const { store } = services.archive;
  const own = (await store.runs({ worktree, limit: RUNS_CONSIDERED })).filter(
    (run) => run.sessionId !== successor && isSameProcess(run.process, host.process),
  );
  const [last] = own;
  // In a process that runs several at once, the one that was cleared may be an older one.
  if (!last || own.some(({ end }) => end && end.at > last.startedAt) || last.end) return;
  await store.putRun({ ...last, end: { at: services.now().toISOString(), reason: 'clear' } });
}

/**
 * The handoffs that `run` may be given, best first: its own process's, then its own terminal's, then the latest. It
 * leaves out those of live, headless and empty sessions, old ones, and those that another session has taken up.
 */
export async function* offersFor(services: Services, run: Run, place: Worktree): AsyncGenerator<Offer> {
  const { store } = services.archive;
  const oldest = new Date(services.now().getTime() - services.config.handoff.retentionHours * 3_600_000).toISOString();
  const isOwn = (other: Run) => isSameProcess(other.process, run.process);
  const closeness = (other: Run) =>
    Number(isOwn(other)) + Number(other.terminal !== undefined && other.terminal === run.terminal);

  const ended = (await store.runs({ worktree: place.worktree, limit: RUNS_CONSIDERED }))
    .filter((other) => other.sessionId !== run.sessionId && other.end && other.end.at >= oldest)
    .filter((other) => isOwn(other) || (other.attended && run.attended))
    .sort((a, b) => closeness(b) - closeness(a) || Date.parse(b.end?.at ?? '') - Date.parse(a.end?.at ?? ''));

  for (const other of ended) {
    const receipts = await store.receipts({ from: other.sessionId });
    // A delivery from before the session last ran did not hold its latest work.
    const takers = receipts.filter(
      ({ to, deliveredAt, occasion }) =>
        to !== other.sessionId && deliveredAt >= other.startedAt && occasion !== 'resume',
    );
    if (
      await someAreWorking(
        services,
        takers.map(({ to }) => to),
      )
    )
      continue;
    // The transcript lags the harness, so the handoff written as the session ended may lack its last lines.
    const handoff = await writeHandoff(services, other.sessionId);
    const session = await store.session(other.sessionId);
    if (
      !handoff ||
      !session ||
      (await isEmpty(services, session.id)) ||
      session.project !== place.project ||
      !hasWork(handoff)
    )
      continue;
    const touched = [handoff.requestedAt, handoff.state.prompts.at(-1)?.at];
    if (touched.some((at) => at !== undefined && at > (place.freshAt ?? '')))
      yield { handoff, receipts: receipts.length };
  }
}

/** A session that got a handoff and ended without a word has not used it up. */
async function someAreWorking(services: Services, sessionIds: string[]): Promise<boolean> {
  for (const id of sessionIds) {
    const run = await services.archive.store.run(id);
    if (run && (isLive(run) || !(await isEmpty(services, id)))) return true;
  }
  return false;
}

/** Nothing was asked and nothing done. After a relay or a replay the agent works although no prompt was typed. */
export async function isEmpty({ archive: { store } }: Pick<Services, 'archive'>, sessionId: string): Promise<boolean> {
  for (const kind of ['prompt', 'call'] as const)
    if ((await store.events(sessionId, { kind, limit: 1 })).length > 0) return false;
  return true;
}

/** Makes the next start in a worktree fresh. Nothing is deleted: any handoff can still be replayed by its id. */
export async function forgetBaton({ archive, places, now }: Services, cwd: string): Promise<Worktree> {
  const place = { ...(await places.refresh(cwd)), freshAt: now().toISOString() };
  await archive.store.putWorktree(place);
  return place;
}
