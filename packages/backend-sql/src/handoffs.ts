import { isDeepStrictEqual } from 'node:util';
import type { Handoff, Store } from '@carryon/core';
import type { Kysely } from 'kysely';
import { compress, decompress } from './blocks.ts';
import type { Connection } from './connection.ts';
import { sessionKey } from './sessions.ts';
import type { Tables } from './tables.ts';

export async function readHandoff(db: Kysely<Tables>, sessionId: string): Promise<Handoff | undefined> {
  const row = await db.selectFrom('handoffs').select('data').where('session_id', '=', sessionId).executeTakeFirst();
  return row && JSON.parse(decompress(row.data).toString());
}

/** `Store.updateHandoff`, inside its transaction. */
export async function updateHandoff(
  { db, addEntries, removeEntries }: Connection,
  ...[sessionId, change, entryOf]: Parameters<Store['updateHandoff']>
): Promise<Handoff> {
  const present = await readHandoff(db, sessionId);
  const before = present && entryOf?.(present);
  const handoff = change(present);
  await db
    .insertInto('handoffs')
    .values({ session_id: sessionId, data: compress(JSON.stringify(handoff)) })
    .onConflict((conflict) => conflict.column('session_id').doUpdateSet(({ ref }) => ({ data: ref('excluded.data') })))
    .execute();

  const entry = entryOf?.(handoff);
  const session = isDeepStrictEqual(entry, before) ? undefined : await sessionKey(db, sessionId);
  if (session !== undefined) {
    await removeEntries(session, [0]);
    if (entry) await addEntries(session, [[0, entry]]);
  }
  return handoff;
}
