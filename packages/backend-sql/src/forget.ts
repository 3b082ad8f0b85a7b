import type { Tombstone } from '@carryon/core';
import type { Connection } from './connection.ts';
import { keysOf } from './keys.ts';
import { lastKey } from './logs.ts';
import { sessionKey } from './sessions.ts';

/** `Store.bury`, inside its transaction. Tombstones are never deleted, so the last key is how many there are. */
export async function bury(connection: Connection, tombstone: Tombstone): Promise<void> {
  const { db } = connection;
  const key = (await lastKey(db, 'tombstones')) + 1;
  await db
    .insertInto('tombstones')
    .values({ key, body: JSON.stringify(tombstone) })
    .execute();
  if ('sessionId' in tombstone) await removeSession(connection, tombstone.sessionId);
}

/** Removes all that is stored for a session, and says whether it had any event. */
export async function removeSession({ db, removeEntries }: Connection, id: string): Promise<boolean> {
  for (const table of ['sources', 'handoffs', 'runs', 'recalls'] as const)
    await db.deleteFrom(table).where('session_id', '=', id).execute();
  await db.deleteFrom('receipts').where('from_session', '=', id).execute();
  await db.deleteFrom('receipts').where('to_session', '=', id).execute();

  const session = await sessionKey(db, id);
  if (session === undefined) return false;
  const [first, last] = keysOf(session);
  await removeEntries(session);
  for (const table of ['events', 'blocks', 'vectors'] as const)
    await db.deleteFrom(table).where('key', '>=', first).where('key', '<=', last).execute();
  await db.deleteFrom('sessions').where('key', '=', session).execute();
  return true;
}
