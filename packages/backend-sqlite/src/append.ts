import type { Batch, Event } from '@carryon/core';
import { type Kysely, sql } from 'kysely';
import { inParts, writeEvents } from './blocks.ts';
import type { Tables } from './tables.ts';

/** `Store.append`, inside its transaction. */
export async function append(db: Kysely<Tables>, { source, session, events }: Batch): Promise<number | 'conflict'> {
  const stored = await db.selectFrom('sources').select('version').where('path', '=', source.path).executeTakeFirst();
  if ((stored?.version ?? 0) !== source.version - 1) return 'conflict';

  const progress = {
    session_id: session.id,
    version: source.version,
    cursor: JSON.stringify(source.cursor ?? null),
    read_at: Date.parse(source.readAt),
    ...source.skipped,
  };
  await db
    .insertInto('sources')
    .values({ path: source.path, ...progress })
    .onConflict((conflict) => conflict.column('path').doUpdateSet(progress))
    .execute();

  const added = await unseen(db, events);
  if (added.length > 0) await writeEvents(db, await countInto(db, session, added), added);
  return added.length;
}

async function unseen(db: Kysely<Tables>, events: Event[]): Promise<Event[]> {
  const seen = new Set<string>();
  for (const ids of inParts(events.map(({ id }) => id))) {
    for (const { id } of await db.selectFrom('events').select('id').where('id', 'in', ids).execute()) seen.add(id);
  }
  return events.filter(({ id }) => !seen.has(id) && seen.add(id));
}

function untilTitled(column: string) {
  return sql<string>`iif(title is null, ${sql.ref(`excluded.${column}`)}, ${sql.ref(column)})`;
}

/** Creates or updates the session's row for `events`, and returns its key. */
async function countInto(db: Kysely<Tables>, session: Batch['session'], events: Event[]): Promise<number> {
  const { id, harness, project, worktree, cwd, branch, title, headless } = session;
  const times = events.map(({ at }) => Date.parse(at));
  const { key } = await db
    .insertInto('sessions')
    .values({
      ...{ id, harness, project, worktree, cwd, branch, title },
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
      }),
    )
    .returning('key')
    .executeTakeFirstOrThrow();
  return key;
}
