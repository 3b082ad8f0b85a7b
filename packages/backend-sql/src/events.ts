import type { Address, EventPage, StoredEvent } from '@carryon/core';
import type { Kysely } from 'kysely';
import type { Connection } from './connection.ts';
import { addressOf, eventKey, POSITIONS } from './keys.ts';
import { linesOf } from './recent-blocks.ts';
import { pastPrefix, sessionKey } from './sessions.ts';
import type { Tables } from './tables.ts';

function eventRows(db: Kysely<Tables>) {
  return db
    .selectFrom('events')
    .select(['events.key', 'events.id'])
    .select(({ selectFrom }) =>
      selectFrom('blocks')
        .select('blocks.key')
        .whereRef('blocks.key', '<=', 'events.key')
        .orderBy('blocks.key', 'desc')
        .limit(1)
        .as('start'),
    );
}

/** The events that a query finds, in its order. It takes three queries however many they are, as a server may be far. */
async function readEvents({ db, among }: Connection, query: ReturnType<typeof eventRows>): Promise<StoredEvent[]> {
  const rows = await query.execute();
  if (rows.length === 0) return [];
  const starts = new Set(rows.map(({ start }) => start ?? 0));
  const owners = new Set(rows.map(({ key }) => addressOf(key).session));
  const [blocks, sessions] = await Promise.all([
    db
      .selectFrom('blocks')
      .select(['key', 'data'])
      .where(among('key', [...starts]))
      .execute(),
    db
      .selectFrom('sessions')
      .select(['key', 'id'])
      .where(among('key', [...owners]))
      .execute(),
  ]);
  const stored = new Map(blocks.map((row) => [row.key, row]));
  const sessionIds = new Map(sessions.map(({ key, id }) => [key, id]));

  const events: StoredEvent[] = [];
  for (const { key, id, start } of rows) {
    const block = stored.get(start ?? 0);
    const { session, position } = addressOf(key);
    const line = block && linesOf(block)[key - block.key];
    const sessionId = sessionIds.get(session);
    // Another process may have removed it in between.
    if (line && sessionId !== undefined) events.push({ id, ...JSON.parse(line.toString()), sessionId, position });
  }
  return events;
}

/** `Store.events`. */
export async function readPage(
  connection: Connection,
  sessionId: string,
  { after = 0, before, limit, kind }: EventPage,
) {
  const session = await sessionKey(connection.db, sessionId);
  if (session === undefined) return [];
  const start = eventKey(session, 0);
  let query = eventRows(connection.db)
    .where('events.key', '>', start + Math.max(after, 0))
    .where('events.key', '<', start + Math.min(before ?? POSITIONS, POSITIONS));
  if (kind) query = query.where('kind', '=', kind);
  if (before === undefined) return readEvents(connection, query.orderBy('events.key').limit(limit));
  return (await readEvents(connection, query.orderBy('events.key', 'desc').limit(limit))).reverse();
}

/** `Store.eventsAt`. */
export function readAt(connection: Connection, addresses: Address[]) {
  const keys = addresses.map(({ session, position }) => eventKey(session, position));
  return readEvents(
    connection,
    eventRows(connection.db).where(connection.among('events.key', keys)).orderBy('events.key'),
  );
}

/** `Store.findEvents`. */
export function readByPrefix(connection: Connection, idPrefix: string, limit: number) {
  const query = eventRows(connection.db)
    .where('events.id', '>=', idPrefix)
    .where('events.id', '<', pastPrefix(idPrefix));
  return readEvents(connection, query.orderBy('events.id').limit(limit));
}
