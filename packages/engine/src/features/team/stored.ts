import { describeError, type Effect, oneLine, type Place } from '@carryon/core';
import type { Link } from '../../servers/link.ts';
import type { Job } from '../../services/jobs.ts';
import type { Services } from '../../services/services.ts';
import { count } from '../../system/format.ts';
import { Marks } from '../../system/marks.ts';
import type { StoredPart } from '../feature.ts';

const linkOf = async ({ team }: Services, place: Place): Promise<Link | undefined> => team.links(place)[0];

async function sessionsWaiting(services: Services, place: Place): Promise<number> {
  return (await linkOf(services, place))?.sessionsWaiting() ?? 0;
}

const sendingJob: Job = {
  name: 'sending',
  title: 'Sending',
  after: ['start', 'turn-end', 'end'],
  async left(services, place) {
    // The team's own lines in the status say why a list of teams cannot be read.
    const sessions = await sessionsWaiting(services, place).catch(() => 0);
    return sessions > 0 ? `changes to ${count(sessions, 'session')}; \`carryon team sync\` sends them now` : undefined;
  },
  // A start also hears of what was forgotten on other machines.
  isWorthAProcess: async (services, place, { type }) =>
    type === 'start' ? (await linkOf(services, place)) !== undefined : (await sessionsWaiting(services, place)) > 0,
  // The end of the next turn tells of a failure.
  run: (services, place) =>
    linkOf(services, place)
      .then((link) => link?.drain())
      .catch(() => {}),
};

export const jobs = [sendingJob];

export const on: StoredPart['on'] = {
  /** Says, once, what kept the last attempt from getting through. A start could only tell of one before this session. */
  async 'turn-end'(_, { services, place, host }): Promise<Effect[]> {
    const fault = await linkOf(services, place).then((link) => link?.lastFault(), describeError);
    if (!fault) return [];
    const text = oneLine(`Work is being kept on this machine until the team's server takes it. ${fault}`, 600);
    const marks = new Marks(services.shields.home);
    return marks.setIfNew(JSON.stringify(host.process), text) ? [{ type: 'notify', text }] : [];
  },
};
