import type { Baton, Handoff, Run, Worktree } from '@carryon/core';
import { hasWork } from '@carryon/core/internal';
import { isEmpty } from '../../archive/sessions.ts';
import { IMPORTED, writeHandoff } from '../../handoffs/handoffs.ts';
import type { Services } from '../../services/services.ts';
import { isLive, isSameProcess } from '../../system/processes.ts';
import { RUNS_CONSIDERED } from './runs.ts';

/** A handoff that a session may be given unasked. */
export interface Offer {
  handoff: Handoff;
  receipts: number;
}

/**
 * The handoffs that `run` may be given, best first: its own process's, then its own terminal's, then the latest. It
 * leaves out those of live, headless and empty sessions, old ones, and those that another session has taken up.
 */
export async function* offersFor(services: Services, run: Run, place: Worktree): AsyncGenerator<Offer> {
  const { store } = services.archive;
  const isOwn = (other: Run) => isSameProcess(other.process, run.process);
  const closeness = (other: Run) =>
    Number(isOwn(other)) + Number(other.terminal !== undefined && other.terminal === run.terminal);

  const ended = (await store.runs({ worktree: place.worktree, limit: RUNS_CONSIDERED }))
    .filter((other) => other.sessionId !== run.sessionId && hasEndedLately(services, other))
    .filter((other) => isOwn(other) || (other.attended && run.attended))
    .sort((a, b) => closeness(b) - closeness(a) || Date.parse(b.end?.at ?? '') - Date.parse(a.end?.at ?? ''));

  for (const other of ended) {
    const receipts = await store.receipts({ from: other.sessionId });
    if (await isTakenUp(services, other, receipts)) continue;
    // The transcript lags the harness, so the handoff written as the session ended may lack its last lines.
    const handoff = await writeHandoff(services, other.sessionId);
    if (!handoff || !hasWork(handoff)) continue;
    if (other.mode !== IMPORTED && (await isEmpty(services.archive.store, other.sessionId))) continue;
    if ((await store.session(other.sessionId))?.project !== place.project) continue;
    const touched = [handoff.requestedAt, handoff.state.prompts.at(-1)?.at];
    if (touched.some((at) => at !== undefined && at > (place.freshAt ?? '')))
      yield { handoff, receipts: receipts.length };
  }
}

function hasEndedLately({ now, config }: Services, { end }: Run): boolean {
  return end !== undefined && now().getTime() - Date.parse(end.at) <= config.handoff.retentionHours * 3_600_000;
}

/** Whether the next session in its worktree may be given this session's handoff unasked. */
export async function isOnOffer(services: Services, sessionId: string): Promise<boolean> {
  const { store } = services.archive;
  const run = await store.run(sessionId);
  if (!run?.end) return run !== undefined;
  const receipts = await store.receipts({ from: sessionId });
  return run.attended && hasEndedLately(services, run) && !(await isTakenUp(services, run, receipts));
}

/** A session that got a handoff and ended without a word has not used it up. */
async function isTakenUp(services: Services, ended: Run, receipts: Baton[]): Promise<boolean> {
  for (const { to, deliveredAt, occasion } of receipts) {
    // A delivery from before the session last ran did not hold its latest work.
    if (to === ended.sessionId || deliveredAt < ended.startedAt || occasion === 'resume') continue;
    const taker = await services.archive.store.run(to);
    if (taker && (isLive(taker) || !(await isEmpty(services.archive.store, to)))) return true;
  }
  return false;
}

/** Makes the next start in a worktree fresh. Nothing is deleted: any handoff can still be replayed by its id. */
export async function forgetBaton({ archive, places, now }: Services, cwd: string): Promise<Worktree> {
  const place = { ...(await places.refresh(cwd)), freshAt: now().toISOString() };
  await archive.store.putWorktree(place);
  return place;
}
