import { CarryonError } from '@carryon/core';

/*
 * An event's key is its session's key followed by its position, and its row in SQLite's term index adds the tag:
 *
 *   session (22 bits) | position (23 bits) | tag (8 bits)
 *
 * So a session is one range in every table, a posting says all that ranking needs with no join, and the whole fits
 * the 53 bits of a JavaScript number.
 */
const SESSIONS = 2 ** 22;
export const POSITIONS = 2 ** 23;
export const TAGS = 2 ** 8;

export function eventKey(session: number, position: number): number {
  if (session >= SESSIONS || position >= POSITIONS) {
    const limit = session >= SESSIONS ? `${SESSIONS - 1} sessions` : `${POSITIONS - 1} events in a session`;
    throw new CarryonError('store-full', `The store holds at most ${limit}.`, 'Start a new session, or a new store.');
  }
  return session * POSITIONS + position;
}

/** The first key of a session, which is its handoff's, and the last. */
export function keysOf(session: number): [first: number, last: number] {
  return [eventKey(session, 0), eventKey(session, POSITIONS - 1)];
}

export function addressOf(key: number) {
  return { session: Math.floor(key / POSITIONS), position: key % POSITIONS };
}
