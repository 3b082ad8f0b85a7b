import type { Batch, Event, Source } from '@carryon/core';
import type { Kysely } from 'kysely';
import { appendToBlocks } from './blocks.ts';
import type { Connection, PlacedEntry } from './connection.ts';
import { eventKey } from './keys.ts';
import { lastKey } from './logs.ts';
import type { Tables } from './tables.ts';

/** `Store.append`, inside its transaction. With no count of `tombstones`, it heeds none. */
export async function append(
  connection: Connection,
  batch: Omit<Batch, 'tombstones'> & { tombstones?: number },
): Promise<number | 'conflict'> {
  const { db } = connection;
  const { source, session, entries, tombstones } = batch;
  if (tombstones !== undefined && (await lastKey(db, 'tombstones')) !== tombstones) return 'conflict';
  if (source && !(await advance(db, source, session.id))) return 'conflict';
  const events = await unseen(connection, batch.events);
  if (events.length === 0) return 0;

  const lengthOf = ({ id }: Event) => entries.get(id)?.length ?? 0;
  const length = events.reduce((sum, event) => sum + lengthOf(event), 0);
  const wanted = connection.takesSessionKeys ? batch.sessionKey : undefined;
  const { key, position } = await countInto(db, { ...session, key: wanted }, events, length);
  const first = eventKey(key, position + events.length - 1) - events.length + 1;
  await appendToBlocks(db, first, events);
  await connection.insertEvents(
    first,
    events.map((event) => [event.id, event.kind, Date.parse(event.at), lengthOf(event)]),
  );
  await connection.addEntries(
    key,
    events.flatMap(({ id }, index): PlacedEntry[] => {
      const entry = entries.get(id);
      return entry ? [[position + index, entry]] : [];
    }),
  );
  return events.length;
}

async function advance(db: Kysely<Tables>, source: Source, sessionId: string): Promise<boolean> {
  const { path, version } = source;
  const stored = await db.selectFrom('sources').select('version').where('path', '=', path).executeTakeFirst();
  if ((stored?.version ?? 0) !== version - 1) return false;
  const cursor = JSON.stringify(source.cursor ?? null);
  const row = { session_id: sessionId, version, cursor, read_at: Date.parse(source.readAt), ...source.skipped };
  if (stored) await db.updateTable('sources').set(row).where('path', '=', path).execute();
  else
    await db
      .insertInto('sources')
      .values({ path, ...row })
      .execute();
  return true;
}

async function unseen({ db, among }: Connection, events: Event[]): Promise<Event[]> {
  const ids = events.map(({ id }) => id);
  const stored = await db.selectFrom('events').select('id').where(among('id', ids)).execute();
  const seen = new Set(stored.map(({ id }) => id));
  return events.filter(({ id }) => !seen.has(id) && seen.add(id));
}

/** Creates or updates the session's row for `events`. Returns its key, and the position of the first. */
async function countInto(
  db: Kysely<Tables>,
  session: Batch['session'] & { key?: number },
  events: Event[],
  length: number,
) {
  const { key, id, harness, project, worktree, cwd = null, branch, title, headless } = session;
  const stored = await db.selectFrom('sessions').selectAll().where('id', '=', id).executeTakeFirst();
  const times = events.map(({ at }) => Date.parse(at));
  const row = {
    title: stored?.title ?? title ?? null,
    branch: branch ?? stored?.branch ?? null,
    // Once a person has joined in, it is their session.
    headless: Number(stored ? stored.headless === 1 && headless !== false : headless === true),
    started_at: times.reduce((a, b) => Math.min(a, b), stored?.started_at ?? Number.POSITIVE_INFINITY),
    updated_at: times.reduce((a, b) => Math.max(a, b), stored?.updated_at ?? Number.NEGATIVE_INFINITY),
    events: (stored?.events ?? 0) + events.length,
    prompts: (stored?.prompts ?? 0) + events.filter(({ kind }) => kind === 'prompt').length,
    length: (stored?.length ?? 0) + length,
  };
  const place = { project, worktree, cwd };
  if (!stored) {
    const isFree = key && !(await db.selectFrom('sessions').select('key').where('key', '=', key).executeTakeFirst());
    const values = { id, harness, ...place, ...row, ...(isFree && { key }) };
    return {
      ...(await db.insertInto('sessions').values(values).returning('key').executeTakeFirstOrThrow()),
      position: 1,
    };
  }
  const settles = stored.title === null && title !== undefined;
  await db
    .updateTable('sessions')
    .set({ ...row, ...(settles && place) })
    .where('key', '=', stored.key)
    .execute();
  return { key: stored.key, position: stored.events + 1 };
}
