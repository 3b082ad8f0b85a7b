import { CarryonError, describeError, type Place } from '@carryon/core';
import { PATIENCE_MS, within } from '../../servers/link.ts';
import type { Services } from '../../services/services.ts';

export interface TeamStatus {
  /** How many sessions the server still lacks something of. */
  waiting: number;
  /** Absent if the server could not be asked. */
  server?: {
    name: string;
    tenant: string;
    member: string;
    /** The member's own, from all of their machines. */
    sessions: number;
    events: number;
    sharesSessions: boolean;
    searchesByMeaning: boolean;
  };
  problem?: { code: string; text: string };
}

/** How things stand with the server of `place`; undefined if that is not enrolled. It changes nothing. */
export async function teamStatus({ team }: Services, place: Place): Promise<TeamStatus | undefined> {
  let unsent = 0;
  try {
    const [link] = team.links(place);
    if (!link) return undefined;
    unsent = await link.sessionsWaiting();
    const ask = async () => {
      const server = await link.server();
      const { sessions, events } = await server.store.totals();
      const sharesSessions = (await server.sharedProjects()).includes(place.project);
      const { name, tenant, member } = server;
      return { name, tenant, member, sessions, events, sharesSessions, searchesByMeaning: await server.hasVectors() };
    };
    return { waiting: unsent, server: await within(PATIENCE_MS, ask()) };
  } catch (error) {
    if (!CarryonError.is(error)) throw error;
    return { waiting: unsent, problem: { code: error.code, text: describeError(error) } };
  }
}
