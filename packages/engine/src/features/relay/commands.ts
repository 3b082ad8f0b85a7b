import { CarryonError, type Effect, type HostEventOf } from '@carryon/core';
import { findReplayable } from '../../handoffs/find.ts';
import { writeHandoff } from '../../handoffs/handoffs.ts';
import type { Services } from '../../services/services.ts';
import { switchAutonote } from '../knowledge/autonote/session.ts';
import { styleForRecord } from '../knowledge/session.ts';

type Command = (services: Services, event: HostEventOf<'command'>) => Promise<Effect[]>;

const COMMANDS: Record<string, Command> = {
  autonote: switchAutonote,
  record: styleForRecord,

  async handoff(services, { session }) {
    await writeHandoff(services, session.id, 'request');
    return [];
  },

  async replay(services, { session, args }) {
    const place = await services.places.of(session.cwd);
    const { found, problems } = await findReplayable(services, place, args || undefined, session.id);
    const text = await found?.baton(session.id);
    return [
      text ? { type: 'inject', text } : { type: 'notify', text: 'There is no earlier work here to replay.' },
      ...problems.map((problem): Effect => ({ type: 'notify', text: problem })),
    ];
  },
};

/** Runs a `/carryon:` command. A mistake in it is the user's to see every time, unlike a fault of ours. */
export async function runCommand(services: Services, event: HostEventOf<'command'>): Promise<Effect[]> {
  try {
    const command = Object.hasOwn(COMMANDS, event.name) ? COMMANDS[event.name] : undefined;
    return command ? await command(services, event) : [];
  } catch (error) {
    if (!CarryonError.is(error) || !/^(?:id|shared|server|role|schema)-/.test(error.code)) throw error;
    return [{ type: 'notify', text: `${error.message} ${error.remedy}` }];
  }
}
