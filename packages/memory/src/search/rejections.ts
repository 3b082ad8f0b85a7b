import { CarryonError, oneLine, type Scope, type Session, type StoredEvent } from '@carryon/core';
import type { Archive } from '../archive.ts';
import { eventWords } from '../event-text.ts';
import { formsOf } from './entry.ts';
import { facet } from './facets.ts';
import { termsOf } from './words.ts';

/**
 * A rejection is stored as a decision of the user's, in the session that it is about. So it is masked, exported, shared
 * and forgotten with that session, and reaches its successor. Its id is this, what it is about, and its number.
 */
const ID = /^rejected-(.+)-\d+$/;
const MARK = 'carryon reject';
const NO = 'No: ';
const MOST = 1000;

/** Whether an event is such a mark, and no decision that was made in its session. */
export const isRejection = ({ id }: StoredEvent) => ID.test(id);

/** Marks an event or a whole session as no longer right. With no `reason`, it takes such a mark back. */
export async function reject(archive: Archive, target: StoredEvent | Session, reason?: string): Promise<void> {
  const session = 'kind' in target ? await archive.store.session(target.sessionId) : target;
  if (!session || session.author)
    throw new CarryonError('usage', 'That is not from a session of your own.', 'Ask its author to reject it.');
  if (reason?.trim() === '') throw new CarryonError('usage', 'The reason is empty.', 'Say what is wrong with it.');
  const earlier = await archive.store.findEvents(`rejected-${target.id}-`, MOST);
  const about = await archive.masked('kind' in target ? eventWords(target) : (target.title ?? ''), session);
  const question = `Does this still hold? "${oneLine(about, 200)}" (${MARK})`;
  const id = `rejected-${target.id}-${earlier.length + 1}`;
  const answer = reason === undefined ? 'Yes' : NO + reason.trim();
  // With the present time, the session would seem to have been active.
  await archive.add(session, [{ id, at: session.updatedAt, kind: 'decision', question, answer }]);
}

/** The reasons why events and sessions are rejected, by their ids. They come as stored: mask them before showing them. */
export async function rejectionsIn({ store }: Archive, { project, sessionId }: Scope): Promise<Map<string, string>> {
  const all = termsOf(MARK).map(formsOf);
  const postings = await store.postings(facet('kind', 'decision'), { project, sessionId, all, limit: MOST });
  const reasons = new Map<string, string>();
  for (const event of (postings.length > 0 ? await store.eventsAt(postings) : []).sort(
    (a, b) => a.position - b.position,
  )) {
    const about = ID.exec(event.id)?.[1];
    if (!about || event.kind !== 'decision') continue;
    if (event.answer.startsWith(NO)) reasons.set(about, event.answer.slice(NO.length));
    else reasons.delete(about);
  }
  return reasons;
}

/** The rejections of the events and sessions that a text names by their ids, and of those events' sessions. They are masked. */
export async function rejectionsNamedIn(archive: Archive, text: string): Promise<{ id: string; reason: string }[]> {
  const { store } = archive;
  const rejections = await rejectionsIn(archive, {});
  const named = rejections.size > 0 ? [...new Set(text.match(/\b[\da-f]{16}\b/g))] : [];
  const events = (await Promise.all(named.map((id) => store.findEvents(id, 1)))).flat();
  const found = [...rejections].map(async ([id, reason]) => {
    const event = events.find((each) => each.id === id || each.sessionId === id);
    const session = event || text.includes(id) ? await store.session(event?.sessionId ?? id) : undefined;
    return session ? { id, reason: await archive.masked(reason, session) } : [];
  });
  return (await Promise.all(found)).flat();
}
