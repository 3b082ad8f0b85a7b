import { fold, type SessionState, type Store, type StoredEvent } from '@carryon/core';
import { abandonedEvents, type EventMark } from '@carryon/core/internal';

type EventSource = Pick<Store, 'events'>;

/** A state, and the position of the last event in it. */
export interface Folded {
  state: SessionState;
  position: number;
}

const PAGE = 500;

/** A session's events after `after`, a page at a time, so that no session is ever held whole. */
export async function* eventPages(store: EventSource, sessionId: string, after = 0): AsyncGenerator<StoredEvent[]> {
  for (let position = after; ; ) {
    const page = await store.events(sessionId, { after: position, limit: PAGE });
    const last = page.at(-1);
    if (!last) return;
    yield page;
    position = last.position;
  }
}

/**
 * A session's present state. It goes on from `saved`, so the cost is that of the new events, unless the user has
 * rewound since. Then it starts again from `inherited`, the state that the session took over, if any. With `until`,
 * what happened from then on is left out.
 */
export async function foldSession(
  store: EventSource,
  sessionId: string,
  { saved, inherited, until }: { saved?: Folded; inherited?: SessionState; until?: Date } = {},
): Promise<Folded> {
  const rewinds = await store.events(sessionId, { after: saved?.position, kind: 'rewind', limit: 1 });
  const abandoned = rewinds.length > 0 ? await findAbandoned(store, sessionId) : undefined;
  let { state, position } = saved && !abandoned ? saved : { state: fold([], inherited), position: 0 };
  for await (const page of eventPages(store, sessionId, position)) {
    // Another process has archived a rewind since the check above.
    if (page.some((event) => event.kind === 'rewind' && event.position > (abandoned?.through ?? 0))) {
      return foldSession(store, sessionId, { inherited, until });
    }
    state = fold(
      page.filter(
        ({ id, kind, at }) => kind !== 'rewind' && !(until && new Date(at) >= until) && !abandoned?.ids.has(id),
      ),
      state,
    );
    position = page.at(-1)?.position ?? position;
  }
  return { state, position };
}

/** The events that the user's rewinds have taken back, and the position of the last event that was looked at. */
export async function findAbandoned(
  store: EventSource,
  sessionId: string,
): Promise<{ ids: Set<string>; through: number }> {
  const marks: EventMark[] = [];
  let through = 0;
  for await (const page of eventPages(store, sessionId)) {
    for (const event of page) {
      marks.push({
        id: event.id,
        at: event.at,
        agent: event.agent,
        to: event.kind === 'rewind' ? event.to : undefined,
      });
      through = event.position;
    }
  }
  return { ids: abandonedEvents(marks), through };
}
