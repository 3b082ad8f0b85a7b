import type { Effect, HostEventOf, Run } from '@carryon/core';
import type { Services } from '../../../services/services.ts';
import { Marks } from '../../../system/marks.ts';

export const openLog = async (services: Services) => new (await import('./log.ts')).AutonoteLog(services);

/** Queues a session that has ended, if the user wants that. */
export async function queueAutonote(services: Services, { sessionId: session, attended }: Run): Promise<void> {
  const { enabled, unattended } = services.config.autonote;
  if (!enabled || !(attended || unattended)) return;
  const log = await openLog(services);
  if (!log.isOff(session)) log.add({ session, outcome: 'queued' });
}

/** Whether a detached `carryon autonote run --due` would have anything to do. */
export async function isAutonoteDue(services: Services): Promise<boolean> {
  return services.config.autonote.enabled && (await openLog(services)).due().length > 0;
}

/** Nobody watches autonote, so the next session tells of its latest failure, once. */
export async function autonoteNotices(services: Services): Promise<Effect[]> {
  if (!services.config.autonote.enabled) return [];
  const failure = (await openLog(services)).waiting().find(({ outcome }) => outcome === 'failed');
  const marks = new Marks(services.shields.home);
  if (!failure || !marks.setIfNew('autonote', failure.at)) return [];
  return [{ type: 'notify', text: `Autonote failed. ${failure.detail} To try again, run \`carryon autonote run\`.` }];
}

/** `/carryon:autonote`, the switch for one session. */
export async function switchAutonote(services: Services, { session, args }: HostEventOf<'command'>): Promise<Effect[]> {
  const reply = (text: string): Effect[] => [{ type: 'reply', text }];
  const log = await openLog(services);
  if (args === 'on' || args === 'off') log.add({ session: session.id, outcome: args });
  else if (args) return reply('Give "on", "off" or nothing.');
  if (!services.config.autonote.enabled) return reply('Autonote is off. `carryon autonote on` turns it on everywhere.');
  return reply(
    log.isOff(session.id) ? 'Autonote will leave this session out.' : 'Autonote runs when this session ends.',
  );
}
