import type { ContextReport, Effect, HostEventOf, Session } from '@carryon/core';
import type { Health, Reading } from '@carryon/gauge';
import { sessionHealth } from '../../archive/sessions.ts';
import { writeHandoff } from '../../handoffs/handoffs.ts';
import { type WorkingSetTotals, workingSetTotals } from '../../handoffs/working-set.ts';
import type { Services } from '../../services/services.ts';
import { describeHealth } from './health-text.ts';
import { Meter } from './meter.ts';

export interface SessionHealth extends Health {
  sessionId: string;
  workingSet: WorkingSetTotals;
  /** Absent if no figures have been seen for its context. */
  context?: Reading;
}

export async function gatherHealth(
  services: Services,
  session: Session,
  context?: ContextReport,
): Promise<SessionHealth> {
  const workingSet = await workingSetTotals(services, session);
  const facts = { sessionId: session.id, ...(await sessionHealth(services, session.id)), workingSet };
  return {
    ...(await services.archive.masked(facts, session)),
    context: new Meter(services.shields.home).read(session.id, context),
  };
}

export async function healthCommand(services: Services, event: HostEventOf<'command'>): Promise<Effect[]> {
  await writeHandoff(services, event.session.id, 'checkpoint');
  const session = await services.archive.store.session(event.session.id);
  const text = session
    ? describeHealth(await gatherHealth(services, session, event.context), services.config)
    : 'Nothing has happened in this session yet.';
  return [{ type: 'reply', text }];
}
