import type { Tombstone } from '@carryon/core';
import type { Kysely } from 'kysely';
import { sessionKey } from './events.ts';
import { keysOf } from './keys.ts';
import type { Tables } from './tables.ts';
import { removeEntries } from './terms.ts';

/** Tombstones are never deleted, so the last key is how many there are. */
export async function countTombstones(db: Kysely<Tables>): Promise<number> {
  const last = await db.selectFrom('tombstones').select('key').orderBy('key', 'desc').limit(1).executeTakeFirst();
  return last?.key ?? 0;
}

/** `Store.bury`, inside its transaction. */
export async function bury(db: Kysely<Tables>, tombstone: Tombstone): Promise<void> {
  await db
    .insertInto('tombstones')
    .values({ body: JSON.stringify(tombstone) })
    .execute();
  if ('sessionId' in tombstone) await removeSession(db, tombstone.sessionId);
}

async function removeSession(db: Kysely<Tables>, id: string): Promise<void> {
  for (const table of ['sources', 'handoffs', 'runs', 'recalls'] as const)
    await db.deleteFrom(table).where('session_id', '=', id).execute();
  await db.deleteFrom('receipts').where('from_session', '=', id).execute();
  await db.deleteFrom('receipts').where('to_session', '=', id).execute();

  const session = await sessionKey(db, id);
  if (session === undefined) return;
  const [first, last] = keysOf(session);
  await removeEntries(db, first, last);
  for (const table of ['events', 'blocks', 'vectors'] as const)
    await db.deleteFrom(table).where('key', '>=', first).where('key', '<=', last).execute();
  await db.deleteFrom('sessions').where('key', '=', session).execute();
}
