import type { Recall, Revision, Store } from '@carryon/core';
import { type Kysely, sql } from 'kysely';
import { type Block, holds, lineOf, readBlock, writeBlock } from './blocks.ts';
import type { Connection, PlacedEntry } from './connection.ts';
import { addressOf, eventKey } from './keys.ts';
import { sessionKey } from './sessions.ts';
import type { Tables } from './tables.ts';

/** `Store.reviseEvents`, inside its transaction. */
export async function reviseEvents(
  { db, among, addEntries, removeEntries }: Connection,
  ...[sessionId, positions, change]: Parameters<Store['reviseEvents']>
): Promise<void> {
  const session = await sessionKey(db, sessionId);
  if (session === undefined) return;
  const keys = among(
    'key',
    positions.map((position) => eventKey(session, position)),
  );
  const rows = await db.selectFrom('events').selectAll().where(keys).orderBy('key').execute();
  if (!rows[0]) return;

  const blocks: Block[] = [];
  const entries: PlacedEntry[] = [];
  let growth = 0;
  for (const { key, id, length: before } of rows) {
    const last = blocks.at(-1);
    const block = holds(last, key) ? last : await readBlock(db, key);
    if (!block) continue;
    if (block !== last) blocks.push(block);
    const present = JSON.parse(String(block.lines[key - block.key]));
    const { position } = addressOf(key);
    const { event, entry } = change({ id, ...present, sessionId, position });
    block.lines[key - block.key] = lineOf(event);
    const length = entry?.length ?? 0;
    growth += length - before;
    await db.updateTable('events').set({ length }).where('key', '=', key).execute();
    if (entry) entries.push([position, entry]);
  }
  for (const block of blocks) await writeBlock(db, block);
  await removeEntries(session, positions);
  await addEntries(session, entries);
  await db.deleteFrom('vectors').where(keys).execute();
  const untouched = addressOf(rows[0].key).position - 1;
  await db
    .updateTable('sessions')
    .set({
      length: sql`length + ${growth}`,
      embedded: sql`case when embedded > ${untouched} then ${untouched} else embedded end`,
      revision: sql`revision + 1`,
    })
    .where('key', '=', session)
    .execute();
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

/** `Store.reviseRecalls`, inside its transaction. */
export async function reviseRecalls(db: Kysely<Tables>, change: (present: Recall) => Recall): Promise<void> {
  for (const { key, body } of await db.selectFrom('recalls').select(['key', 'body']).execute()) {
    const present: Recall = JSON.parse(body);
    const revised = change(present);
    if (revised !== present)
      await db
        .updateTable('recalls')
        .set({ body: JSON.stringify(revised) })
        .where('key', '=', key)
        .execute();
  }
}
