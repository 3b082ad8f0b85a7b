import type { Batch } from '@carryon/core';
import { sql } from 'kysely';
import { append } from './append.ts';
import type { Connection } from './connection.ts';
import { keysOf } from './keys.ts';
import { lastKey } from './logs.ts';

/** How many events go into one statement. */
const PAGE = 500;

/** `Store.replaceEvents`, inside its transaction. */
export async function replaceEvents(
  connection: Connection,
  { session, events, entries, tombstones }: Omit<Batch, 'source'>,
  expected: number,
): Promise<'conflict' | undefined> {
  const { db, removeEntries } = connection;
  const stored = await db
    .selectFrom('sessions')
    .select(['key', 'events'])
    .where('id', '=', session.id)
    .executeTakeFirst();
  if (stored?.events !== expected || (await lastKey(db, 'tombstones')) !== tombstones) return 'conflict';

  const { key } = stored;
  const [first, last] = keysOf(key);
  // The entry at position 0 is the handoff's.
  await removeEntries(key, events.length > 0 ? Array.from({ length: expected }, (_, index) => index + 1) : undefined);
  for (const table of ['events', 'blocks', 'vectors'] as const)
    await db.deleteFrom(table).where('key', '>=', first).where('key', '<=', last).execute();
  if (!events[0]) {
    await db.deleteFrom('sessions').where('key', '=', key).execute();
    return undefined;
  }

  const at = Date.parse(events[0].at);
  await db
    .updateTable('sessions')
    .set({
      title: null,
      started_at: at,
      updated_at: at,
      events: 0,
      prompts: 0,
      length: 0,
      embedded: 0,
      revision: sql`revision + 1`,
    })
    .where('key', '=', key)
    .execute();
  for (let start = 0; start < events.length; start += PAGE)
    await append(connection, { session, events: events.slice(start, start + PAGE), entries });
  return undefined;
}
