import { CarryonError, type Session, type StoredEvent } from '@carryon/core';
import type { Archive, GuardedStore } from '../archive.ts';
import { parsePublicationId } from '../team/publication.ts';

/** The event or session whose id is, or starts with, `id`. It comes as stored: mask it before showing it. */
export async function lookUp(store: GuardedStore, id: string): Promise<StoredEvent | Session> {
  if (!id) throw new CarryonError('usage', 'The id is empty.', 'Give the id of an event or a session.');
  const found = [...(await store.findEvents(id, 2)), ...(await store.sessions({ idPrefix: id }))];
  const match = found.length === 1 ? found[0] : found.find((each) => each.id === id);
  // A shared note is its one event.
  if (match && parsePublicationId(match.id)?.kind === 'note')
    return (await store.events(match.id, { limit: 1 }))[0] ?? match;
  if (match) return match;
  if (found.length > 1) throw new CarryonError('id-ambiguous', `Several ids start with "${id}".`, 'Give more of it.');
  throw new CarryonError(
    'id-unknown',
    `No event or session has the id "${id}".`,
    'Use an id from `carryon search` or `carryon sessions --all`.',
  );
}

/** An event with up to `count` events on either side, all masked again. */
export async function surroundings(archive: Archive, event: StoredEvent, session: Session, count: number) {
  const { store } = archive;
  const before = await store.events(session.id, { before: event.position, limit: count });
  const after = await store.events(session.id, { after: event.position, limit: count });
  return archive.masked({ before, event, after }, session);
}
