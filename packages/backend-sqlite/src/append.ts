import type { Batch, Event, IndexEntry, Source } from '@carryon/core';
import { type Kysely, sql } from 'kysely';
import { appendToBlocks } from './blocks.ts';
import { listOf } from './events.ts';
import { countTombstones } from './forget.ts';
import { eventKey } from './keys.ts';
import type { Tables } from './tables.ts';
import { addEntries } from './terms.ts';

/** `Store.append`, inside its transaction. */
export async function append(db: Kysely<Tables>, batch: Batch): Promise<number | 'conflict'> {
  const { source, session, entries } = batch;
  if ((await countTombstones(db)) !== batch.tombstones) return 'conflict';
  if (source && !(await advance(db, source, session.id))) return 'conflict';
  const events = await unseen(db, batch.events);
  if (events.length === 0) return 0;

  const lengthOf = ({ id }: Event) => entries.get(id)?.length ?? 0;
  const length = events.reduce((sum, event) => sum + lengthOf(event), 0);
  const first = await countInto(db, session, events, length);
  await appendToBlocks(db, first, events);
  const rows = events.map((event) => [event.id, event.kind, Date.parse(event.at), lengthOf(event)]);
  await sql`insert into events (key, id, kind, at, length)
    select ${first} + key, value ->> 0, value ->> 1, value ->> 2, value ->> 3
    from json_each(${JSON.stringify(rows)})`.execute(db);
  await addEntries(
    db,
    events.flatMap(({ id }, index): [number, IndexEntry][] => {
      const entry = entries.get(id);
      return entry ? [[first + index, entry]] : [];
    }),
  );
  return events.length;
}

async function advance(db: Kysely<Tables>, source: Source, sessionId: string): Promise<boolean> {
  const stored = await db.selectFrom('sources').select('version').where('path', '=', source.path).executeTakeFirst();
  if ((stored?.version ?? 0) !== source.version - 1) return false;
  await db
    .replaceInto('sources')
    .values({
      path: source.path,
      session_id: sessionId,
      version: source.version,
      cursor: JSON.stringify(source.cursor ?? null),
      read_at: Date.parse(source.readAt),
      ...source.skipped,
    })
    .execute();
  return true;
}

async function unseen(db: Kysely<Tables>, events: Event[]): Promise<Event[]> {
  const ids = listOf(events.map(({ id }) => id));
  const seen = new Set(
    (await db.selectFrom('events').select('id').where('id', 'in', ids).execute()).map(({ id }) => id),
  );
  return events.filter(({ id }) => !seen.has(id) && seen.add(id));
}

function untilTitled(column: string) {
  return sql<string>`iif(title is null, ${sql.ref(`excluded.${column}`)}, ${sql.ref(column)})`;
}

/** Creates or updates the session's row for `events`, and returns the key of the first. */
async function countInto(
  db: Kysely<Tables>,
  session: Batch['session'],
  events: Event[],
  length: number,
): Promise<number> {
  const { id, harness, project, worktree, cwd, branch, title, headless } = session;
  const times = events.map(({ at }) => Date.parse(at));
  const row = await db
    .insertInto('sessions')
    .values({
      ...{ id, harness, project, worktree, cwd, branch, title, length },
      headless: headless ? 1 : 0,
      started_at: times.reduce((a, b) => Math.min(a, b)),
      updated_at: times.reduce((a, b) => Math.max(a, b)),
      events: events.length,
      prompts: events.filter(({ kind }) => kind === 'prompt').length,
    })
    .onConflict((conflict) =>
      conflict.column('id').doUpdateSet({
        ...(title !== undefined && {
          cwd: untilTitled('cwd'),
          project: untilTitled('project'),
          worktree: untilTitled('worktree'),
        }),
        title: sql`coalesce(title, excluded.title)`,
        branch: sql`coalesce(excluded.branch, branch)`,
        // Once a person has joined in, it is their session.
        ...(headless === false && { headless: 0 }),
        started_at: sql`min(started_at, excluded.started_at)`,
        updated_at: sql`max(updated_at, excluded.updated_at)`,
        events: sql`events + excluded.events`,
        prompts: sql`prompts + excluded.prompts`,
        length: sql`length + excluded.length`,
      }),
    )
    .returning(['key', 'events'])
    .executeTakeFirstOrThrow();
  return eventKey(row.key, row.events) - events.length + 1;
}
