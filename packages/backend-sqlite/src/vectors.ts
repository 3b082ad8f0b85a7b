import { addressOf, eventKey, sessionKey, type Tables } from '@carryon/backend-sql';
import type { Neighbour, PostingFilter, Store, VectorBatch } from '@carryon/core';
import { type Kysely, sql } from 'kysely';
import { local } from './tables.ts';
import { ENTRY_KEY, holding, passes } from './terms.ts';

const bytesOf = (vector: Float32Array) => Buffer.from(vector.buffer, vector.byteOffset, vector.byteLength);

export async function insertVectors(db: Kysely<Tables>, session: number, vectors: VectorBatch['vectors']) {
  const rows = vectors.map(({ position, vector }) => ({ key: eventKey(session, position), vector: bytesOf(vector) }));
  await local(db).insertInto('vectors').values(rows).execute();
}

/** `Store.vectors`. */
export async function readVectors(db: Kysely<Tables>, ...[id, { after, through }]: Parameters<Store['vectors']>) {
  const session = await sessionKey(db, id);
  if (session === undefined) return [];
  const rows = await local(db)
    .selectFrom('vectors')
    .select(['key', 'vector'])
    .where('key', '>', eventKey(session, after))
    .where('key', '<=', eventKey(session, through))
    .orderBy('key')
    .execute();
  // A copy, since a buffer need not start on a boundary of four bytes.
  return rows.map(({ key, vector }) => ({
    position: addressOf(key).position,
    vector: new Float32Array(new Uint8Array(vector).buffer),
  }));
}

/**
 * `Store.nearest`, once sqlite-vec is loaded. Its own tables would compare every vector just the same, and could not
 * be cleared by a process that has not loaded it.
 */
export async function nearest(db: Kysely<Tables>, vector: Float32Array, filter: PostingFilter): Promise<Neighbour[]> {
  let query = db
    .selectFrom('vectors')
    // A vector of zeros has no direction, and comes last.
    .select(['key', sql<number>`coalesce(vec_distance_cosine(vector, ${bytesOf(vector)}), 2)`.as('distance')])
    .where(passes(db, sql`vectors.key`, filter));
  if (filter.all?.length)
    query = query.where(
      'key',
      'in',
      sql<number>`(select ${ENTRY_KEY} from terms where terms match ${holding(filter.all)})`,
    );
  const rows = await query.orderBy('distance').orderBy('key', 'desc').limit(filter.limit).execute();
  return rows.map(({ key, distance }) => ({ ...addressOf(key), distance }));
}
