import { type Batch, CarryonError, Event, type Store, timestampOf } from '@carryon/core';
import { Timestamp } from '@carryon/core/internal';

/** What `add` was given, with its times in UTC. It throws before anything is stored if any of it is unfit. */
export function checked(session: Batch['session'], events: readonly Event[]): Event[] {
  for (const field of ['id', 'harness', 'project', 'worktree'] as const) {
    if (typeof session?.[field] === 'string') continue;
    const remedy = 'Give it an `id`, a `harness`, a `project` and a `worktree`, each as text.';
    throw new CarryonError('session-invalid', `The session has no \`${field}\`.`, remedy);
  }
  if (!Array.isArray(events)) throw new CarryonError('event-invalid', 'The events are no array.', 'Put them in one.');
  return events.map((given: Event, index) => {
    const isZoned = typeof given?.at === 'string' && /^\d{4}-/.test(given.at) && !Timestamp.safeParse(given.at).success;
    const event = isZoned ? { ...given, at: timestampOf(given.at) ?? given.at } : given;
    const [issue] = Event.safeParse(event).error?.issues ?? [];
    if (!issue) return event;
    const field = issue.path.join('.');
    throw new CarryonError(
      'event-invalid',
      `Event ${index + 1} of ${events.length} has an unfit \`${field || 'shape'}\`: ${issue.message}.`,
      field === 'at' ? 'Give it as `new Date().toISOString()` does.' : 'See the type `Event` of @carryon/core.',
    );
  });
}

/** A digest of an event's identity, as our readers make. Two sessions share one only if one is the other's fork. */
const DIGEST = /^[\da-f]{16}$/;

/**
 * A store knows each id once. So an id that another session has taken becomes `SESSION:ID`, also where an event refers
 * to it. If `mayBeFork`, an event of the same kind and time as the other session's is that one, and keeps its id.
 */
export async function withOwnIds(
  store: Pick<Store, 'findEvents'>,
  sessionId: string,
  events: Event[],
  { mayBeFork }: { mayBeFork: boolean },
): Promise<Event[]> {
  const given = new Map(events.map((event) => [event.id, event]));
  const referred = events.map((event) => (event.kind === 'result' ? event.call : event.kind === 'rewind' && event.to));
  const renamed = new Map<string, string>();
  for (const id of new Set([...given.keys(), ...referred])) {
    if (!id || DIGEST.test(id)) continue;
    const [holder] = await store.findEvents(id, 1);
    if (holder?.id !== id || holder.sessionId === sessionId) continue;
    const [own, event] = [`${sessionId}:${id}`, given.get(id)];
    const isOwn = event
      ? !(mayBeFork && event.kind === holder.kind && event.at === holder.at)
      : (await store.findEvents(own, 1))[0]?.id === own;
    if (isOwn) renamed.set(id, own);
  }
  if (renamed.size === 0) return events;
  const own = (id: string) => renamed.get(id) ?? id;
  return events.map((event) => {
    const id = own(event.id);
    if (event.kind === 'result') return { ...event, id, call: own(event.call) };
    return event.kind === 'rewind' ? { ...event, id, to: event.to && own(event.to) } : { ...event, id };
  });
}
