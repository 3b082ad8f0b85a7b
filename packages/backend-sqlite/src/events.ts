import type { EventPage, StoredEvent } from '@carryon/core';
import { type Kysely, sql } from 'kysely';
import { type Block, holds, readBlock } from './blocks.ts';
import { addressOf, eventKey, POSITIONS } from './keys.ts';
import type { Tables } from './tables.ts';

/** A list as one parameter, which no limit on parameters applies to and which costs nothing to compile. */
export const listOf = <T>(items: T[]) => sql<T>`(select value from json_each(${JSON.stringify(items)}))`;

export async function sessionKey(db: Kysely<Tables>, id: string): Promise<number | undefined> {
  return (await db.selectFrom('sessions').select('key').where('id', '=', id).executeTakeFirst())?.key;
}

export function eventRows(db: Kysely<Tables>) {
  return db
    .selectFrom('events')
    .innerJoin('sessions', (join) => join.on('sessions.key', '=', sql`events.key / ${sql.lit(POSITIONS)}`))
    .select(['events.key', 'events.id', 'sessions.id as sessionId']);
}

/** The events that a query from {@link eventRows} finds, in its order. */
export async function readEvents(db: Kysely<Tables>, query: ReturnType<typeof eventRows>): Promise<StoredEvent[]> {
  const events: StoredEvent[] = [];
  let block: Block | undefined;
  for (const { key, id, sessionId } of await query.execute()) {
    if (!holds(block, key)) block = await readBlock(db, key);
    const line = block?.lines[key - block.key];
    if (line) events.push({ id, ...JSON.parse(line.toString()), sessionId, position: addressOf(key).position });
  }
  return events;
}

/** `Store.events`. */
export async function readPage(db: Kysely<Tables>, sessionId: string, { after = 0, before, limit, kind }: EventPage) {
  const session = await sessionKey(db, sessionId);
  if (session === undefined) return [];
  const start = eventKey(session, 0);
  let query = eventRows(db)
    .where('events.key', '>', start + Math.max(after, 0))
    .where('events.key', '<', start + Math.min(before ?? POSITIONS, POSITIONS));
  if (kind) query = query.where('kind', '=', kind);
  if (before === undefined) return readEvents(db, query.orderBy('events.key').limit(limit));
  return (await readEvents(db, query.orderBy('events.key', 'desc').limit(limit))).reverse();
}
