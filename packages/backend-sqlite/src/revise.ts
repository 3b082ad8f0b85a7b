import type { Event, Revision, StoredEvent } from '@carryon/core';
import { type Kysely, sql } from 'kysely';
import { compress, decompress } from './blocks.ts';
import type { Tables } from './tables.ts';

/** `Store.reviseEvents`, inside its transaction. */
export async function reviseEvents(
  db: Kysely<Tables>,
  sessionId: string,
  positions: number[],
  change: (present: StoredEvent) => Event,
): Promise<void> {
  const rows = await db
    .selectFrom('events')
    .innerJoin('sessions', 'sessions.key', 'events.session')
    .select(['events.id', 'position', 'block', 'slot'])
    .where('sessions.id', '=', sessionId)
    .where('position', 'in', positions)
    .execute();
  for (const key of new Set(rows.map(({ block }) => block))) {
    const { data } = await db.selectFrom('blocks').select('data').where('key', '=', key).executeTakeFirstOrThrow();
    const lines = decompress(data).split('\n');
    for (const { id, position, slot } of rows.filter(({ block }) => block === key)) {
      const event = change({ id, ...JSON.parse(lines[slot] ?? ''), sessionId, position });
      lines[slot] = JSON.stringify({ ...event, id: undefined, sessionId: undefined, position: undefined });
    }
    const text = lines.join('\n');
    await db
      .updateTable('blocks')
      .set({ length: text.length, data: compress(text) })
      .where('key', '=', key)
      .execute();
  }
}

/** `Store.reviseRecords`, inside its transaction. */
export async function reviseRecords(db: Kysely<Tables>, sessionId: string | undefined, revision: Revision) {
  const cursors = await reviseCursors(db, sessionId, revision);
  if (sessionId === undefined) return cursors;
  return cursors + (await reviseFacts(db, sessionId, revision)) + (await reviseReceipts(db, sessionId, revision));
}

async function reviseCursors(db: Kysely<Tables>, sessionId: string | undefined, revision: Revision): Promise<number> {
  const all = db.selectFrom('sources').select(['path', 'cursor']);
  const sources =
    sessionId === undefined
      ? all.where('session_id', 'not in', db.selectFrom('sessions').select('id'))
      : all.where('session_id', '=', sessionId);
  let changed = 0;
  for (const { path, cursor: before } of await sources.execute()) {
    const cursor = JSON.stringify(revision.cursor(JSON.parse(before)));
    if (cursor === before) continue;
    await db.updateTable('sources').set({ cursor, version: sql`version + 1` }).where('path', '=', path).execute();
    changed++;
  }
  return changed;
}

async function reviseFacts(db: Kysely<Tables>, sessionId: string, revision: Revision): Promise<number> {
  const row = await db.selectFrom('sessions').selectAll().where('id', '=', sessionId).executeTakeFirst();
  if (!row) return 0;
  const before = { title: row.title ?? undefined, branch: row.branch ?? undefined, cwd: row.cwd ?? undefined };
  const { title = null, branch = null, cwd = null } = revision.facts(before);
  if (title === row.title && branch === row.branch && cwd === row.cwd) return 0;
  await db.updateTable('sessions').set({ title, branch, cwd }).where('key', '=', row.key).execute();
  return 1;
}

async function reviseReceipts(db: Kysely<Tables>, sessionId: string, revision: Revision): Promise<number> {
  const receipts = await db
    .selectFrom('receipts')
    .select(['key', 'body'])
    .where(({ or, eb }) => or([eb('from_session', '=', sessionId), eb('to_session', '=', sessionId)]))
    .execute();
  let changed = 0;
  for (const { key, body: before } of receipts) {
    const body = JSON.stringify(revision.receipt(JSON.parse(before)));
    if (body === before) continue;
    await db.updateTable('receipts').set({ body }).where('key', '=', key).execute();
    changed++;
  }
  return changed;
}
