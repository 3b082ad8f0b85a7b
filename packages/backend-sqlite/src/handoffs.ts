import { isDeepStrictEqual } from 'node:util';
import type { Handoff, Store } from '@carryon/core';
import type { Kysely } from 'kysely';
import { compress, decompress } from './blocks.ts';
import { sessionKey } from './events.ts';
import { eventKey } from './keys.ts';
import type { Tables } from './tables.ts';
import { addEntries, removeEntries } from './terms.ts';

export async function readHandoff(db: Kysely<Tables>, sessionId: string): Promise<Handoff | undefined> {
  const row = await db.selectFrom('handoffs').select('data').where('session_id', '=', sessionId).executeTakeFirst();
  return row && JSON.parse(decompress(row.data).toString());
}

/** `Store.updateHandoff`, inside its transaction. */
export async function updateHandoff(
  db: Kysely<Tables>,
  ...[sessionId, change, entryOf]: Parameters<Store['updateHandoff']>
): Promise<Handoff> {
  const present = await readHandoff(db, sessionId);
  const before = present && entryOf?.(present);
  const handoff = change(present);
  await db
    .replaceInto('handoffs')
    .values({ session_id: sessionId, data: compress(JSON.stringify(handoff)) })
    .execute();

  const entry = entryOf?.(handoff);
  const session = isDeepStrictEqual(entry, before) ? undefined : await sessionKey(db, sessionId);
  if (session !== undefined) {
    await removeEntries(db, eventKey(session, 0));
    if (entry) await addEntries(db, [[eventKey(session, 0), entry]]);
  }
  return handoff;
}
