import {
  addressOf,
  eventKey,
  keysOf,
  type PlacedEntry,
  POSITIONS,
  sessionsIn,
  TAGS,
  type Tables,
} from '@carryon/backend-sql';
import type { Posting, PostingFilter, Scope, SessionStatistics } from '@carryon/core';
import { CompiledQuery, type Kysely, type RawBuilder, type SqlBool, sql } from 'kysely';

/** A list as one parameter, which no limit on parameters applies to and which costs nothing to compile. */
export const listOf = (items: unknown[]) => sql`(select value from json_each(${JSON.stringify(items)}))`;

/** Adds entries to the index. FTS5 is quickest when their keys rise. */
export async function addEntries(db: Kysely<Tables>, session: number, entries: PlacedEntry[]): Promise<void> {
  // Ready compiled, since this runs for every event.
  for (const [position, { terms, tag }] of entries) {
    const values = [eventKey(session, position) * TAGS + tag, terms.join(' ')];
    await db.executeQuery(CompiledQuery.raw('insert into terms (rowid, list) values (?, ?)', values));
  }
}

/** Their terms stay in the file until the next purge. */
export async function removeEntries(db: Kysely<Tables>, session: number, positions?: number[]): Promise<void> {
  const keys = positions?.map((position) => eventKey(session, position));
  for (const [first, last] of keys?.map((key) => [key, key] as const) ?? [keysOf(session)]) {
    // FTS5 takes a bound as a bound only if it is an integer, and the driver passes every number as a real.
    const from = BigInt(first * TAGS);
    const to = BigInt(last * TAGS + TAGS - 1);
    const { numAffectedRows } = await sql`delete from terms where rowid between ${from} and ${to}`.execute(db);
    if (numAffectedRows) await sql`update state set unpurged = unpurged + 1`.execute(db);
  }
}

/** `Store.statistics`. Thousands of rows cross from SQLite several times faster as one JSON text. */
export async function statistics(db: Kysely<Tables>, scope: Scope): Promise<SessionStatistics[]> {
  const { json } = await sessionsIn(db, scope)
    .select(sql<string>`json_group_array(json_array(key, id, events, length, started_at, updated_at))`.as('json'))
    .executeTakeFirstOrThrow();
  const rows: [number, string, number, number, number, number][] = JSON.parse(json);
  return rows
    .map(([key, id, events, length, startedAt, updatedAt]) => ({ key, id, events, length, startedAt, updatedAt }))
    .sort((a, b) => a.key - b.key);
}

/** An FTS5 query for the entries that hold a term from each list. Quoted, a term is never an operator. */
export function holding(lists: string[][]): string {
  const quoted = (term: string) => `"${term.replaceAll('"', '""')}"`;
  return lists.map((terms) => `(${terms.map(quoted).join(' OR ') || '""'})`).join(' AND ');
}

/** Whether the event or handoff with this `key` is in a filter's scope and time. */
export function passes(db: Kysely<Tables>, key: RawBuilder<number>, filter: PostingFilter): RawBuilder<SqlBool> {
  const { project, sessionId, harness, sessions, since, until } = filter;
  const session = sql`${key} / ${sql.lit(POSITIONS)}`;
  const at = sql`coalesce((select at from events where events.key = ${key}),
    (select updated_at from sessions where sessions.key = ${session}))`;
  const conditions = [sql`true`];
  if ((project ?? sessionId ?? harness) !== undefined)
    conditions.push(sql`${session} in ${sessionsIn(db, filter).select('key')}`);
  if (sessions) conditions.push(sql`${session} in ${listOf(sessions)}`);
  if (since) conditions.push(sql`${at} >= ${Date.parse(since)}`);
  if (until) conditions.push(sql`${at} < ${Date.parse(until)}`);
  return sql`${sql.join(conditions, sql` and `)}`;
}

export const ENTRY_KEY = sql<number>`(terms.rowid / ${sql.lit(TAGS)})`;

const FEW_SESSIONS = 32;

/** `Store.postings`. */
export async function postings(db: Kysely<Tables>, term: string, filter: PostingFilter): Promise<Posting[]> {
  const wanted = sql`terms match ${holding([[term], ...(filter.all ?? [])])} and ${passes(db, ENTRY_KEY, filter)}`;
  const span = sql.lit(POSITIONS * TAGS);
  // A session is one range of the index, so a few can be read without going through all the others.
  const source =
    filter.sessions && filter.sessions.length <= FEW_SESSIONS
      ? sql`json_each(${JSON.stringify([...new Set(filter.sessions)])}) as chosen cross join terms
          on terms.rowid between chosen.value * ${span} and (chosen.value + 1) * ${span} - 1`
      : sql`terms`;
  const { rows } = await sql<{ json: string }>`select json_group_array(id) as json from (
    select terms.rowid as id from ${source} where ${wanted} order by terms.rowid desc limit ${filter.limit})`.execute(
    db,
  );
  const rowids: number[] = JSON.parse(rows[0]?.json ?? '[]');
  return rowids.map((rowid) => {
    const { session, position } = addressOf(Math.floor(rowid / TAGS));
    return { session, position, tag: rowid % TAGS };
  });
}

/** `Store.findTerms`, in all sessions. */
export async function findTerms(db: Kysely<Tables>, terms: string[], prefix: string, limit: number): Promise<string[]> {
  // It is a view of the index, and stores nothing.
  await sql`create virtual table if not exists temp.vocabulary using fts5vocab (main, terms, row)`.execute(db);
  const { rows } = await sql<{ term: string }>`
    select term from json_each(${JSON.stringify(terms)}) cross join temp.vocabulary on term = value
    union select term from (
      select term from temp.vocabulary where term >= ${prefix} and term < ${`${prefix}\u{10ffff}`} limit ${limit})`.execute(
    db,
  );
  return rows.map(({ term }) => term);
}
