import { CarryonError, describeError, type Place, type Store, type TeamHistory } from '@carryon/core';
import { joined } from '@carryon/memory/internal/team';
import { inert } from '../secrets/inert.ts';
import { type Link, PATIENCE_MS, within } from '../servers/link.ts';
import type { Services } from '../services/services.ts';

export interface History extends Services {
  links: Link[];
  /** What has kept an answer from being whole so far. */
  faults: unknown[];
}

function describeFault(fault: unknown): string {
  const isMeaning = CarryonError.is(fault) && fault.code === 'no-pgvector';
  const lead = isMeaning
    ? "The team's sessions were searched by keywords only."
    : "The results are partial: they lack what only the team's server has.";
  return `${lead} ${describeError(fault)}`;
}

/**
 * `services` for reading: its archive also holds what the server of `place`, or every server, has for this user. A
 * server that fails is noted among the `faults`, and not asked again. It is for one command or question.
 */
export function withServers(services: Services, place?: Place): History {
  const faults: unknown[] = [];
  let links: Link[] = [];
  try {
    links = services.team.links(place);
  } catch (error) {
    faults.push(error);
  }
  if (links.length + faults.length === 0) return { ...services, links, faults };

  const join = (local: Store, link: Link) => {
    let isLost = false;
    async function ask<T>(question: (history: TeamHistory) => Promise<T>): Promise<T | undefined> {
      try {
        return isLost
          ? undefined
          : await within(
              PATIENCE_MS,
              link.server().then(({ history }) => question(history)),
            );
      } catch (error) {
        if (!isLost) faults.push(error);
        isLost ||= !CarryonError.is(error) || error.code !== 'no-pgvector';
        return undefined;
      }
    }
    return joined(local, { ask, disarm: inert });
  };
  const archive = services.archive.through(
    (local) => links.reduce(join, local),
    () => [...new Set(faults.map(describeFault))],
  );
  return { ...services, archive, links, faults };
}
