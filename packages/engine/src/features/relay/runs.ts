import { existsSync, statSync } from 'node:fs';
import type { HostEventOf, HostSession, Run } from '@carryon/core';
import { writeHandoff } from '../../handoffs/handoffs.ts';
import type { Host } from '../../services/events.ts';
import type { Services } from '../../services/services.ts';
import { Leases, SILENCE_BORNE_MS } from '../../system/leases.ts';
import { isSameServer } from '../../system/processes.ts';
import type { StoredContext } from '../feature.ts';

/** How far back a start looks. It bounds the cost of starting, however many sessions a worktree has had. */
export const RUNS_CONSIDERED = 200;

export async function beginRun({ archive, places, now }: Services, host: Host, session: HostSession): Promise<Run> {
  const { id: sessionId, transcript, attended, cwd } = session;
  const { worktree } = await places.of(cwd);
  const { harness, mode, process, terminal } = host;
  const facts = { harness, mode, process, terminal };
  const run = { ...facts, sessionId, transcript, attended, worktree, startedAt: now().toISOString() };
  await archive.store.putRun(run);
  return run;
}

/** With no lease to go by, a transcript that lies here tells. One that does not is another machine's to recover. */
function hasDied({ shields, now }: Services, run: Run): boolean {
  const isRunning = new Leases(shields.home).isAlive(run.process, now().getTime());
  if (isRunning !== undefined) return !isRunning;
  const written = existsSync(run.transcript) ? statSync(run.transcript).mtimeMs : Number.POSITIVE_INFINITY;
  return now().getTime() - Math.max(written, Date.parse(run.startedAt)) > SILENCE_BORNE_MS;
}

/** Writes the handoff that a killed session had no chance to write. */
export async function recoverCrashed({ services, announce }: StoredContext, worktree: string): Promise<void> {
  const { store } = services.archive;
  for (const run of await store.runs({ worktree, limit: RUNS_CONSIDERED })) {
    if (run.end || !hasDied(services, run)) continue;
    const handoff = await writeHandoff(services, run.sessionId, 'crash');
    // It may have been resumed meanwhile.
    if ((await store.run(run.sessionId))?.startedAt !== run.startedAt) continue;
    await store.putRun({ ...run, end: { at: handoff?.state.updatedAt ?? run.startedAt, reason: 'crash' } });
    await announce({ type: 'session-over', run });
  }
}

/**
 * Ends the sessions that a start has taken the place of, if their own end has gone unheard: a harness allows that little
 * time, or tells of it late. Says whether it could tell which those are.
 */
export async function endReplaced(
  { services, host, place, announce }: StoredContext,
  { session, source, alone }: HostEventOf<'start'>,
): Promise<boolean> {
  if (source !== 'clear' && !(source === 'new' && alone)) return true;
  const { store } = services.archive;
  const own = (await store.runs({ worktree: place.worktree, limit: RUNS_CONSIDERED })).filter(
    (run) => run.sessionId !== session.id && isSameServer(run.process, host.process),
  );
  const open = own.filter(({ end }) => !end);
  const isShared = host.process.session !== undefined;
  if (!alone && open.length > (alone === false ? 0 : isShared ? 1 : Infinity)) return false;

  const last = isShared ? open[0] : own[0];
  // In a process that runs several at once, the one that was cleared may be an older one.
  const isLast = last && !last.end && !own.some(({ end }) => end && end.at > last.startedAt);
  for (const run of alone ? open : isLast ? [last] : []) {
    await store.putRun({
      ...run,
      end: { at: services.now().toISOString(), reason: source === 'clear' ? source : 'exit' },
    });
    if (alone) await announce({ type: 'session-over', run });
  }
  return true;
}
