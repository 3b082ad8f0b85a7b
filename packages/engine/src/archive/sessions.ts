import { CarryonError, type Harness, type Place, type Session, type Store } from '@carryon/core';
import { type Health, health, RECENT_EVENTS } from '@carryon/gauge';
import type { GuardedStore } from '@carryon/memory';
import { workedSessions } from '@carryon/memory/internal';
import type { Services } from '../services/services.ts';

/** The session whose id is, or starts with, `id`. */
export async function findSession({ archive: { store } }: Services, id: string): Promise<Session> {
  const exact = await store.session(id);
  const [first, second] = exact ? [exact] : id ? await store.sessions({ idPrefix: id, limit: 2 }) : [];
  if (first && !second) return first;
  if (first)
    throw new CarryonError('id-ambiguous', `Several sessions have an id that starts with "${id}".`, 'Give more of it.');
  throw new CarryonError('id-unknown', `No session has the id "${id}".`, await fateOf(store, id));
}

/** What became of a session that is not in the archive, or else how to find the one that was meant. */
async function fateOf(store: GuardedStore, id: string): Promise<string> {
  const removal = (await store.tombstones(0)).findLast((each) => 'sessionId' in each && each.sessionId === id);
  if (removal?.type === 'session') return 'You had it forgotten, and that cannot be undone.';
  if (removal) return 'It was removed for its age.';
  if (await store.run(id)) return 'It has begun, but nothing of it is archived before its first turn ends.';
  if (id && (await store.receipts({ from: id, limit: 1 })).length > 0)
    return 'Only its handoff was shared with you. `carryon handoff list` has that, unless it has been taken back.';
  return 'Run `carryon ingest` to read new transcripts, and `carryon sessions --all` for the ids.';
}

/** Nothing was asked and nothing done. After a relay or a replay the agent works although no prompt was typed. */
export async function isEmpty(store: Pick<Store, 'events'>, sessionId: string): Promise<boolean> {
  for (const kind of ['prompt', 'call'] as const)
    if ((await store.events(sessionId, { kind, limit: 1 })).length > 0) return false;
  return true;
}

export const isImported = (harnesses: readonly Harness[], { harness }: Session) =>
  harnesses.every(({ name }) => name !== harness);

/** Whether users see a session in lists and counts, which leave out those in which nothing happened. */
export async function isListed(store: Pick<Store, 'events'>, harnesses: readonly Harness[], session: Session) {
  return session.prompts > 0 || isImported(harnesses, session) || !(await isEmpty(store, session.id));
}

export async function countListed(
  store: Pick<Store, 'events' | 'sessions'>,
  harnesses: readonly Harness[],
  project?: string,
): Promise<number> {
  let listed = 0;
  for (const session of await store.sessions({ project })) if (await isListed(store, harnesses, session)) listed++;
  return listed;
}

/** As many as the gauge looks at. */
export function recentEvents({ archive }: Services, sessionId: string) {
  return archive.store.events(sessionId, { before: Number.MAX_SAFE_INTEGER, limit: RECENT_EVENTS });
}

export async function sessionHealth(services: Services, sessionId: string): Promise<Health> {
  return health(await recentEvents(services, sessionId));
}

/** The session that is `named`, or else the one that this process was started from, or else the latest that a person drove here. */
export async function sessionAtHand(services: Services, { worktree }: Place, named?: string) {
  if (named !== undefined) return (await findSession(services, named)).id;
  const current = await storedCurrentSession(services);
  if (current !== undefined) return current;
  return (await workedSessions(services.archive.store, { worktree, limit: 50 })).find(({ headless }) => !headless)?.id;
}

/** The id by which the archive knows the session that this program was run from. */
export async function storedCurrentSession({ archive, harnesses, env }: Services): Promise<string | undefined> {
  for (const harness of harnesses) {
    const id = harness.currentSession?.(env);
    if (id) return archive.storedId(harness.name, id);
  }
  return undefined;
}

/** For an MCP call that names no session: the one that is open in the harness which started this server, if only one is. */
export async function parentSession({ archive }: Services, { worktree }: Place): Promise<string | undefined> {
  const runs = await archive.store.runs({ worktree, limit: 200 });
  const [only, other] = runs.filter((run) => run.process.pid === process.ppid && !run.end);
  return other ? undefined : only?.sessionId;
}
