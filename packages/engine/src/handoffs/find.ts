import { CarryonError, type Place, type Session } from '@carryon/core';
import { fetchSessions } from '@carryon/memory/internal/team';
import { findSession } from '../archive/sessions.ts';
import { withServers } from '../archive/with-servers.ts';
import type { Services } from '../services/services.ts';
import { findShared, hasPatch, readSharedPatch } from '../sharing/folder.ts';
import { listPublished } from '../sharing/publish.ts';
import { colleagueReplayable, isForeign } from './colleague.ts';
import { personalReplayable, sessionToReplay } from './personal.ts';
import type { Replayable } from './replayable.ts';
import { sharedReplayable } from './shared.ts';

/**
 * The handoff with this id, or else the one that the session `current` would carry on from. Personal handoffs come
 * first, then those in the repository, then what a team's server has. `problems` names shared files that were passed
 * over because they are malformed.
 */
export async function findReplayable(
  services: Services,
  here: Place,
  id?: string,
  current?: string,
): Promise<{ found?: Replayable; problems: string[] }> {
  const own = id === undefined ? await sessionToReplay(services, here, current) : await sessionOrMiss(services, id);
  if (own && !CarryonError.is(own)) return { found: personalReplayable(services, own, here), problems: [] };

  const { file, problems } = await findShared(here.worktree, id);
  if (!file) {
    const found = await findOnServers(services, here, id);
    if (!found && own) throw own;
    return { found, problems };
  }
  const session = await services.archive.store.session(file.front.session);
  if (session) return { found: personalReplayable(services, session, here), problems };
  const readPatch = hasPatch(here.worktree, file) ? () => readSharedPatch(here.worktree, file) : undefined;
  return { found: sharedReplayable(services, { ...file, readPatch }, here), problems };
}

/** The session with this id, or else the latest handoff that was shared from the project `here`. */
async function findOnServers(services: Services, here: Place, id?: string): Promise<Replayable | undefined> {
  const wanted = id ?? (await listPublished(services, here)).find(({ kind }) => kind === 'handoff')?.name;
  if (wanted === undefined || !services.team.hasServers()) return undefined;
  const history = withServers(services);
  const session = await sessionOrMiss(history, wanted);
  if (CarryonError.is(session)) {
    if (history.faults.length > 0) throw history.faults[0];
    return undefined;
  }
  if (isForeign(session)) return colleagueReplayable(history, session, here);

  // The user's own, from another machine. To carry it on, this machine needs it too.
  const preview = personalReplayable(history, session, here);
  const fetched = async () => {
    for (const link of history.links) await fetchSessions(link.route, await link.server(), { ids: [session.id] });
    return personalReplayable(services, session, here);
  };
  return { ...preview, baton: async (to) => (to ? await fetched() : preview).baton(to) };
}

function sessionOrMiss(services: Services, id: string): Promise<Session | CarryonError> {
  return findSession(services, id).catch((error: unknown) => {
    if (CarryonError.is(error) && error.code === 'id-unknown') return error;
    throw error;
  });
}
