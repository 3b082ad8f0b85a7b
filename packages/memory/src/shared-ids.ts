/** Harnesses choose their sessions' ids without regard to one another, and a store knows a session by its id alone. */
import type { Chunk, Event } from '@carryon/core';

/** The id of a session or event of `harness`, in a session whose own id another harness had first. */
export const qualified = (id: string, harness: string) => `${id}@${harness}`;

/** The id by which its own harness knows a stored session. */
export function ownId({ id, harness }: { id: string; harness: string }): string {
  const suffix = qualified('', harness);
  return id.endsWith(suffix) ? id.slice(0, -suffix.length) : id;
}

/** The chunk as that of the session `ID@HARNESS`. Event ids are often made from the session's, so they change too. */
export function qualifiedChunk({ session, events, withdrawn, ...rest }: Chunk, harness: string): Chunk {
  const qualify = (id: string) => id && qualified(id, harness);
  return {
    ...rest,
    session: { ...session, id: qualify(session.id) },
    events: events.map((event) => withIds(event, qualify)),
    withdrawn: withdrawn?.map(qualify),
  };
}

function withIds(event: Event, change: (id: string) => string): Event {
  const id = change(event.id);
  if (event.kind === 'result') return { ...event, id, call: change(event.call) };
  if (event.kind === 'rewind') return { ...event, id, to: event.to && change(event.to) };
  return { ...event, id };
}
