import type { HostSession, Run } from '@carryon/core';
import { catchUp } from '../../archive/ingest.ts';
import { recordRecall } from '../../archive/quoting.ts';
import { writeHandoff } from '../../handoffs/handoffs.ts';
import { isSameProcess } from '../../system/processes.ts';
import type { StoredContext, StoredPart } from '../feature.ts';
import { batonToCarryOn } from './carry-on.ts';
import { writeBeforeCompaction } from './compaction.ts';
import { beginRun } from './runs.ts';
import { start } from './start.ts';
import { adviceOnLimit } from './usage-limit.ts';

/** The start goes unseen if the plugin is enabled in mid-session, or if the store was unavailable then. */
async function ensureRun({ services, host }: StoredContext, session: HostSession): Promise<Run> {
  const known = await services.archive.store.run(session.id);
  // One that was taken for crashed, after a long silence, has now been heard from.
  return known && isSameProcess(known.process, host.process) && known.end?.reason !== 'crash'
    ? known
    : beginRun(services, host, session);
}

export const on: StoredPart['on'] = {
  start,

  async prompt(event, context) {
    const { end } = await ensureRun(context, event.session);
    // It was taken for left, and the user has come back to it.
    if (end) await beginRun(context.services, context.host, event.session);
    const advice = await adviceOnLimit(context, event.session, event.afterError);
    return [...(await batonToCarryOn(context.services, event)), ...advice];
  },

  async command({ session }, context) {
    await ensureRun(context, session);
  },

  async save({ session, reason }, context) {
    await ensureRun(context, session);
    if (!(await writeHandoff(context.services, session.id, reason))) throw new Error('The session is empty.');
  },

  async injected({ session, text, receipt }, context) {
    await ensureRun(context, session);
    await recordRecall(context.services, { to: session.id, occasion: 'notice', ids: [], ...receipt }, text);
  },

  async 'turn-end'({ session, error }, context) {
    await catchUp(context.services, await ensureRun(context, session));
    return adviceOnLimit(context, session, error);
  },

  'request-failed': ({ session, error }, context) => adviceOnLimit(context, session, error, { mayBeRetried: true }),

  async compacting(event, context) {
    await ensureRun(context, event.session);
    await writeBeforeCompaction(context.services, event);
  },

  async end({ session, reason }, context) {
    const { services } = context;
    const run = await ensureRun(context, session);
    // Its successor has started already, and the end stays where that put it.
    if (run.end) return catchUp(services, run);
    // First, since a harness allows little time here and a run left open would be taken for a crash.
    await services.archive.store.putRun({ ...run, end: { at: services.now().toISOString(), reason } });
    await context.announce({ type: 'session-over', run });
    await writeHandoff(services, session.id, reason);
  },
};
