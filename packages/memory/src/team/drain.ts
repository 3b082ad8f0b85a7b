import { isDeepStrictEqual } from 'node:util';
import {
  CarryonError,
  type Exchanged,
  type Place,
  type Session,
  type Spool,
  type TeamServer,
  type Unsent,
} from '@carryon/core';
import type { Archive } from '../archive.ts';
import { rewrite } from '../privacy/rewrite.ts';
import { type Copied, copySession, copyVectors } from '../transfer/copy.ts';
import { exchangeTombstones } from './forgetting.ts';
import { maskShared } from './mask-shared.ts';
import { parsePublicationId } from './publication.ts';

/** A spool, and what of it goes to one server. */
export interface Route {
  /** The archive over `spool`. */
  archive: Archive;
  spool: Spool;
  /** Tells the server from the spool's others. */
  key: string;
  /** The projects that are enrolled; absent if all are. */
  projects?: string[];
  /** Whether a session of one of those projects may go. */
  admits?(place: Place): boolean;
  /** A note's name as it may be shown. It spells its title in a way that a mask does not know. */
  shownName?(name: string, place: Place): Promise<string>;
}

export interface DrainOptions {
  /** Trusts no record of what was sent, and asks about every session: for a server that was restored from a backup. */
  everything?: boolean;
  /** Places whose shield has learned something. What was shared from their projects is masked again. */
  recheck?: Place[];
  onProgress?(done: number, total: number): void;
}

/** The sessions that the server still lacks something of, in the order that they were first stored. */
export async function waiting({ archive, spool, key, projects, admits }: Route): Promise<Unsent[]> {
  const unsent: Unsent[] = [];
  for (const session of await spool.unsent(key, projects))
    if ((admits?.(session) ?? true) && !(await archive.excludes(session))) unsent.push(session);
  return unsent;
}

/**
 * Brings a server up to date with the spool: first what was forgotten, in both directions, then each session in order.
 * It is safe to cut short, and beside other processes. A session that the server refuses does not hold up the others.
 */
export async function drain(route: Route, server: TeamServer, options: DrainOptions = {}): Promise<Copied> {
  const { spool, key } = route;
  const { everything = false, recheck = [] } = options;
  if (everything) await spool.forgetSent(key);
  let exchanged = await settle(route, server, await spool.exchanged(key));

  const copied: Copied = { sessions: 0, events: 0 };
  const revised = new Map<string, Place>();
  let refusal: unknown;
  const sessions = await waiting(route);
  for (const [index, { sessionId, sent, project, worktree, ...stamp }] of sessions.entries()) {
    const compare = stamp.revision !== (sent?.revision ?? 0);
    const records = stamp.records !== sent?.records;
    const copy = () => copySession(spool, server.store, sessionId, { tombstones: exchanged.remote, compare, records });
    try {
      let events = await copy();
      for (; events === 'conflict'; events = await copy())
        exchanged = await settle(route, server, { ...exchanged, remote: 0 });
      if (compare) revised.set(project, { project, worktree });
      await spool.markSent(key, sessionId, stamp);
      copied.sessions += Number(events > 0);
      copied.events += events;
    } catch (error) {
      if (!CarryonError.is(error) || error.code !== 'server-refused') throw error;
      refusal ??= error;
    }
    options.onProgress?.(index + 1, sessions.length);
  }

  // What was masked or forgotten in a project's sessions may also stand in what was shared from it.
  await maskShared(route, server, [...recheck, ...revised.values(), ...(everything ? await spool.worktrees() : [])]);
  await copyVectors(spool, server.store, { replaceModel: everything });
  // A session may have been forgotten while it was on its way.
  if ((await spool.tombstones(exchanged.local)).length > 0) await settle(route, server, exchanged);
  if (refusal) throw refusal;
  return copied;
}

/** Copies the member's own sessions from a server into the spool: those with these `ids`, or all. It can resume too. */
export async function fetchSessions(
  route: Route,
  server: TeamServer,
  { ids, onProgress }: { ids?: string[] } & Pick<DrainOptions, 'onProgress'> = {},
): Promise<Copied> {
  const { archive, spool, key } = route;
  let exchanged = await settle(route, server, await spool.exchanged(key));
  const copied: Copied = { sessions: 0, events: 0 };
  const fetched: Session[] = [];
  const all = ids ?? (await server.store.statistics({})).map(({ id }) => id).filter((id) => !parsePublicationId(id));
  for (const [index, id] of all.entries()) {
    const session = await server.store.session(id);
    if (!session || (await archive.excludes(session))) continue;
    // The spool's own records may be the newer ones, and masked further.
    const records = !(await spool.handoff(id));
    const copy = () => copySession(server.store, spool, id, { tombstones: exchanged.local, compare: false, records });
    let events = await copy();
    for (; events === 'conflict'; events = await copy()) exchanged = await settle(route, server, exchanged);
    copied.sessions += Number(events > 0);
    copied.events += events;
    if (events > 0) fetched.push(session);
    onProgress?.(index + 1, all.length);
  }
  // The machine that stored them may have known less.
  for (const place of new Map(fetched.map((session) => [session.worktree, session])).values()) {
    const { mask, screen } = await archive.maskingOf(place);
    const there = fetched.filter(({ worktree }) => worktree === place.worktree);
    await rewrite(spool, there, mask, screen);
  }
  await copyVectors(server.store, spool, { replaceModel: false });
  return copied;
}

/** Exchanges tombstones until neither side has a new one, so that the counts returned are those of the stores. */
async function settle(route: Route, server: TeamServer, since: Exchanged): Promise<Exchanged> {
  const { spool, key, projects } = route;
  const next = await exchangeTombstones(spool, server, since, (project) => projects?.includes(project) ?? true);
  if (isDeepStrictEqual(next, since)) return next;
  await spool.markExchanged(key, next);
  return settle(route, server, next);
}
