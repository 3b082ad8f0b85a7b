import {
  type Baton,
  type Handoff,
  inherit,
  type Recall,
  type Session,
  type Store,
  type StoredEvent,
} from '@carryon/core';
import { eventPages, foldSession } from '../session-state.ts';
import type { Stale } from './rewrite.ts';
import { type Masking, needScreening, screenerFor } from './screen.ts';

interface Debt extends Masking {
  /**
   * Sessions whose events have been screened, and whose excerpts have not been made again yet. It is absent where only
   * events are to be screened: checking a handoff takes a hundred look-ups, which is too many for a server.
   */
  stale?: Stale[];
}

/** Undefined if all that is stored for a session has passed the screen. */
type Owed = (session: Session) => Promise<Debt | undefined>;

/**
 * Reads from a store that may hold calls and results from before they were screened, and gives them as they will be
 * once it has been masked again. A mask cannot do that on the way out, since it sees a result without its call.
 */
export class UnscreenedReads implements Partial<Store> {
  readonly #store: Store;
  readonly #owed: Owed;
  /** The sessions that are known to need nothing. */
  readonly #settled = new Set<string>();

  constructor(store: Store, owed: Owed) {
    this.#store = store;
    this.#owed = owed;
  }

  async events(...args: Parameters<Store['events']>) {
    return this.#screened(await this.#store.events(...args));
  }

  async eventsAt(...args: Parameters<Store['eventsAt']>) {
    return this.#screened(await this.#store.eventsAt(...args));
  }

  async findEvents(...args: Parameters<Store['findEvents']>) {
    return this.#screened(await this.#store.findEvents(...args));
  }

  handoff(sessionId: string) {
    return this.#handoff(sessionId, new Set());
  }

  /** A receipt or a recall, without its text if that may quote what the screen hides. */
  async quoting<Given extends Baton | Recall>(given: Given): Promise<Given> {
    const isQuoting = 'ids' in given ? this.#needAny(given.to, given.ids) : this.#descendsFromRaw(given.from);
    return (await isQuoting) ? { ...given, text: '' } : given;
  }

  async #debtOf(sessionId: string): Promise<Debt | undefined> {
    const session = this.#settled.has(sessionId) ? undefined : await this.#store.session(sessionId);
    const debt = session && (await this.#owed(session));
    if (session && !debt) this.#settled.add(sessionId);
    return debt;
  }

  async #screened(events: StoredEvent[]): Promise<StoredEvent[]> {
    const byTools = events.filter(({ kind }) => kind === 'call' || kind === 'result');
    const screened = new Map<StoredEvent, StoredEvent>();
    const screenSession = async (id: string) => {
      const debt = await this.#debtOf(id);
      const own = debt ? byTools.filter(({ sessionId }) => sessionId === id) : [];
      const screen = await screenerFor(this.#store, own, debt?.screen);
      for (const event of own) screened.set(event, screen(event));
    };
    // Together, as a server may be far.
    await Promise.all([...new Set(byTools.map(({ sessionId }) => sessionId))].map(screenSession));
    return screened.size > 0 ? events.map((event) => screened.get(event) ?? event) : events;
  }

  /** A state names the events that it quotes, its predecessors' among them, so only those are looked at. */
  async #handoff(sessionId: string, heirs: Set<string>): Promise<Handoff | undefined> {
    const handoff = await this.#store.handoff(sessionId);
    if (!handoff || !(await this.#needAny(sessionId, idsIn(handoff.state)))) return handoff;
    const { predecessor: from } = handoff;
    const predecessor = from && !heirs.has(from) ? await this.#handoff(from, heirs.add(sessionId)) : undefined;
    const inherited = predecessor && inherit(predecessor.state);
    return { ...handoff, ...(await foldSession(this, sessionId, { inherited })) };
  }

  /** Whether any of these events needs screening, or the call that it is the result of. */
  async #needAny(sessionId: string | undefined, ids: Iterable<string>): Promise<boolean> {
    const debt = sessionId === undefined ? undefined : await this.#debtOf(sessionId);
    if (!debt?.stale) return false;
    const wanted = new Set(ids);
    const events: StoredEvent[] = [];
    for (const id of wanted) {
      for (const event of await this.#store.findEvents(id, 1)) {
        events.push(event);
        if (event.kind === 'result') wanted.add(event.call);
      }
    }
    const isStale = debt.stale.some((session) => session.events.some((id) => wanted.has(id)));
    return isStale || needScreening(this.#store, events, debt);
  }

  /** Whether a session, or one that it carries on from, has an event that needs screening. */
  async #descendsFromRaw(sessionId: string): Promise<boolean> {
    const line = new Set([sessionId]);
    for (const id of line) {
      const debt = await this.#debtOf(id);
      if (!debt?.stale) return false;
      if (debt.stale.some((session) => session.sessionId === id)) return true;
      for await (const page of eventPages(this.#store, id))
        if (await needScreening(this.#store, page, debt)) return true;
      line.add((await this.#store.handoff(id))?.predecessor ?? id);
    }
    return false;
  }
}

function idsIn(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([name, item]) =>
    name === 'id' && typeof item === 'string' ? item : idsIn(item),
  );
}
