import type { Address, Backlog, PostingFilter, VectorBatch } from '@carryon/core';
import { type Kysely, sql } from 'kysely';
import { addressOf, eventKey } from './keys.ts';
import type { Tables } from './tables.ts';
import { ENTRY_KEY, holding, passes } from './terms.ts';

const bytesOf = (vector: Float32Array) => Buffer.from(vector.buffer, vector.byteOffset, vector.byteLength);

export async function vectorModel(db: Kysely<Tables>): Promise<string | undefined> {
  return (await db.selectFrom('state').select('vector_model').executeTakeFirstOrThrow()).vector_model ?? undefined;
}

/** `Store.setVectorModel`, inside its transaction. */
export async function setVectorModel(db: Kysely<Tables>, model: string): Promise<void> {
  if ((await vectorModel(db)) === model) return;
  await db.deleteFrom('vectors').execute();
  await db.updateTable('sessions').set({ embedded: 0 }).execute();
  await db.updateTable('state').set({ vector_model: model }).execute();
}

export function backlog(db: Kysely<Tables>): Promise<Backlog[]> {
  return db
    .selectFrom('sessions')
    .select(['id as sessionId', 'embedded as after', sql<number>`events - embedded`.as('events'), 'revision'])
    .whereRef('embedded', '<', 'events')
    .orderBy('updated_at', 'desc')
    .execute();
}

/** `Store.addVectors`, inside its transaction. */
export async function addVectors(db: Kysely<Tables>, { model, sessionId, revision, through, vectors }: VectorBatch) {
  if ((await vectorModel(db)) !== model) return false;
  const session = await db
    .updateTable('sessions')
    .set({ embedded: sql`max(embedded, ${through})` })
    .where('id', '=', sessionId)
    .where('revision', '=', revision)
    .returning('key')
    .executeTakeFirst();
  if (!session) return false;
  const rows = vectors.map(({ position, vector }) => ({
    key: eventKey(session.key, position),
    vector: bytesOf(vector),
  }));
  if (rows.length > 0) await db.replaceInto('vectors').values(rows).execute();
  return true;
}

/**
 * `Store.nearest`, once sqlite-vec is loaded. Its own tables would compare every vector just the same, and could not
 * be cleared by a process that has not loaded it.
 */
export async function nearest(db: Kysely<Tables>, vector: Float32Array, filter: PostingFilter): Promise<Address[]> {
  let query = db
    .selectFrom('vectors')
    .select('key')
    .where(passes(db, sql`vectors.key`, filter));
  if (filter.all?.length)
    query = query.where(
      'key',
      'in',
      sql<number>`(select ${ENTRY_KEY} from terms where terms match ${holding(filter.all)})`,
    );
  const rows = await query
    .orderBy(sql`vec_distance_cosine(vector, ${bytesOf(vector)}) nulls last`)
    .orderBy('key', 'desc')
    .limit(filter.limit)
    .execute();
  return rows.map(({ key }) => addressOf(key));
}
