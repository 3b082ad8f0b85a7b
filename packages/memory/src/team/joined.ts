import {
  type Address,
  Event,
  Handoff,
  type PostingFilter,
  type Scope,
  type Session,
  type SessionStatistics,
  type Store,
  type StoredEvent,
  type TeamHistory,
} from '@carryon/core';
import { overlaid } from '../overlay.ts';
import { parsePublicationId, publicationId } from './publication.ts';

/** A server's session keys are below this, and the local ones are moved above it. */
const SERVER_KEYS = 2 ** 22;

export interface JoinOptions {
  /** Puts a question to the server. Undefined if it gave no answer, which the caller is to tell the user of. */
  ask<T>(question: (history: TeamHistory) => Promise<T>): Promise<T | undefined>;
  /** Makes safe whatever a colleague wrote. */
  disarm<T>(value: T): T;
}

const moved = <T extends Address>(addresses: T[], by: number) =>
  addresses.map((address) => ({ ...address, session: address.session + by }));

/**
 * A store that reads from `local` and from a team's server, and writes to `local`. A session that both have is read
 * locally, so the user's own work is found whatever the server does. It remembers which sessions the server has: make
 * one for each command or question.
 */
export function joined(local: Store, options: JoinOptions): Store {
  return overlaid(local, new JoinedReads(local, options));
}

class JoinedReads implements Partial<Store> {
  readonly #local: Store;
  readonly #ask: JoinOptions['ask'];
  readonly #disarm: JoinOptions['disarm'];
  readonly #scopes = new Map<string, Promise<{ local: SessionStatistics[]; remote: SessionStatistics[] }>>();
  readonly #sessions = new Map<string, Promise<Session | undefined>>();

  constructor(local: Store, { ask, disarm }: JoinOptions) {
    this.#local = local;
    this.#ask = ask;
    this.#disarm = disarm;
  }

  async session(id: string) {
    return (await this.#local.session(id)) ?? this.#remoteSession(id);
  }

  /** What was published is no session: it is listed only when looked up by id, and then only if its session is not. */
  async sessions(filter: Parameters<Store['sessions']>[0] = {}) {
    const found = new Map((await this.#local.sessions(filter)).map((session) => [session.id, session]));
    for (const session of (await this.#ask((history) => history.sessions({ ...filter, limit: undefined }))) ?? []) {
      // A colleague's folder is not this one, even if its path is.
      if (found.has(session.id) || (filter.worktree && session.author) || (await this.#local.session(session.id)))
        continue;
      if (filter.idPrefix || !parsePublicationId(session.id)) found.set(session.id, await this.#placed(session));
    }
    for (const id of found.keys()) found.delete(publicationId('handoff', id));
    return [...found.values()].sort((a, b) => b.updatedAt.localeCompare(a.updatedAt)).slice(0, filter.limit);
  }

  async events(...[id, page]: Parameters<Store['events']>) {
    if (await this.#local.session(id)) return this.#local.events(id, page);
    return this.#checked(await this.#ask((history) => history.events(id, page)));
  }

  async eventsAt(addresses: Address[]) {
    const ours = moved(
      addresses.filter(({ session }) => session >= SERVER_KEYS),
      -SERVER_KEYS,
    );
    const theirs = addresses.filter(({ session }) => session < SERVER_KEYS);
    const remote = theirs.length > 0 ? await this.#ask((history) => history.eventsAt(theirs)) : [];
    return [...(await this.#local.eventsAt(ours)), ...(await this.#checked(remote))];
  }

  async findEvents(idPrefix: string, limit: number) {
    const ours = await this.#local.findEvents(idPrefix, limit);
    if (ours.some(({ id }) => id === idPrefix)) return ours;
    const theirs = await this.#checked(await this.#ask((history) => history.findEvents(idPrefix, limit)));
    return [...ours, ...theirs.filter(({ id }) => !ours.some((event) => event.id === id))].slice(0, limit);
  }

  async handoff(id: string) {
    if (await this.#local.session(id)) return this.#local.handoff(id);
    const session = await this.#remoteSession(id);
    const handoff = session && (await this.#ask((history) => history.handoff(id)));
    return session?.author ? (this.#disarm(Handoff.safeParse(handoff).data ?? null) ?? undefined) : handoff;
  }

  async statistics(scope: Scope) {
    const { local, remote } = await this.#inScope(scope);
    return [...remote, ...local.map((session) => ({ ...session, key: session.key + SERVER_KEYS }))];
  }

  async postings(term: string, filter: PostingFilter) {
    const [ours, theirs] = await Promise.all([
      this.#locally(filter, (narrowed) => this.#local.postings(term, narrowed)),
      this.#remotely(filter, (history, narrowed) => history.postings(term, narrowed)),
    ]);
    return [...ours, ...theirs].slice(0, filter.limit);
  }

  async findTerms(terms: string[], prefix: string, filter: PostingFilter) {
    const [ours = [], theirs] = await Promise.all([
      this.#local.findTerms?.(terms, prefix, filter),
      this.#remotely(filter, async (history, narrowed) => (await history.findTerms?.(terms, prefix, narrowed)) ?? []),
    ]);
    return [...new Set([...ours, ...theirs])];
  }

  async nearest(vector: Float32Array, filter: PostingFilter) {
    const model = (await this.#local.vectorModel()) ?? '';
    const ours = await this.#locally(filter, (narrowed) => this.#local.nearest(vector, narrowed));
    const theirs = await this.#remotely(filter, (history, narrowed) => history.nearest(model, vector, narrowed));
    return [...ours, ...theirs].sort((a, b) => a.distance - b.distance).slice(0, filter.limit);
  }

  async #locally<T extends Address>(filter: PostingFilter, read: (filter: PostingFilter) => Promise<T[]>) {
    if ((await this.#inScope(filter)).local.length === 0) return [];
    return moved(await read({ ...filter, sessions: filter.sessions?.map((key) => key - SERVER_KEYS) }), SERVER_KEYS);
  }

  /** A server that has nothing more than this machine does is not told what is searched for. */
  async #remotely<T>(filter: PostingFilter, read: (history: TeamHistory, filter: PostingFilter) => Promise<T[]>) {
    const { all, since, until, limit } = filter;
    const keys = (await this.#inScope(filter)).remote.map(({ key }) => key);
    const sessions = keys.filter((key) => filter.sessions?.includes(key) ?? true);
    return (
      (sessions.length > 0 && (await this.#ask((history) => read(history, { sessions, all, since, until, limit })))) ||
      []
    );
  }

  #inScope({ project, sessionId, harness }: Scope) {
    const scope = { project, sessionId, harness };
    const read = async () => {
      const local = await this.#local.statistics(scope);
      const seen = new Set(local.map(({ id }) => id));
      const remote = (await this.#ask((history) => history.statistics(scope))) ?? [];
      return { local, remote: remote.filter(({ id }) => !seen.has(id) && seen.add(id)) };
    };
    return remembered(this.#scopes, JSON.stringify(scope), read);
  }

  #remoteSession(id: string) {
    return remembered(this.#sessions, id, async () => {
      const session = await this.#ask((history) => history.session(id));
      return session && this.#placed(session);
    });
  }

  /** The shield and the exclusions read a session's worktree, so a colleague must not be the one to name it. */
  async #placed(session: Session): Promise<Session> {
    if (!session.author) return session;
    const ours = (await this.#local.worktrees()).find(({ project }) => project === session.project);
    return { ...this.#disarm(session), worktree: ours?.worktree ?? '' };
  }

  /** A colleague can store anything, so what is theirs is left out unless it is an event. */
  async #checked(events: StoredEvent[] = []): Promise<StoredEvent[]> {
    const owners = await Promise.all(events.map(({ sessionId }) => this.#remoteSession(sessionId)));
    return events.flatMap((event, index) => {
      if (!owners[index]?.author) return owners[index] ? event : [];
      return Event.safeParse(event).success ? this.#disarm(event) : [];
    });
  }
}

function remembered<T>(memory: Map<string, T>, key: string, make: () => T): T {
  const value = memory.get(key) ?? make();
  memory.set(key, value);
  return value;
}
