import { addressOf, eventKey, sessionKey, type Tables } from '@carryon/backend-sql';
import type { Neighbour, PostingFilter, Store, VectorBatch } from '@carryon/core';
import { type Kysely, sql } from 'kysely';
import { bytesOf, vectorOf } from './sketches.ts';
import { local } from './tables.ts';
import { ENTRY_KEY, holding, listOf, passes } from './terms.ts';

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
  return rows.map(({ key, vector }) => ({ position: addressOf(key).position, vector: vectorOf(vector) }));
}

/**
 * `Store.nearest`, once sqlite-vec is loaded. Its own tables would compare every vector just the same, and could not
 * be cleared by a process that has not loaded it. With a `shortlist`, only the vectors with those keys are compared.
 */
export async function nearest(
  db: Kysely<Tables>,
  vector: Float32Array,
  filter: PostingFilter,
  shortlist?: number[],
): Promise<Neighbour[]> {
  let query = db
    .selectFrom('vectors')
    // A vector of zeros has no direction, and comes last.
    .select(['key', sql<number>`coalesce(vec_distance_cosine(vector, ${bytesOf(vector)}), 2)`.as('distance')])
    .where(shortlist ? sql<boolean>`key in ${listOf(shortlist)}` : passes(db, sql`vectors.key`, filter));
  if (filter.all?.length)
    query = query.where(
      'key',
      'in',
      sql<number>`(select ${ENTRY_KEY} from terms where terms match ${holding(filter.all)})`,
    );
  const rows = await query.orderBy('distance').orderBy('key', 'desc').limit(filter.limit).execute();
  return rows.map(({ key, distance }) => ({ ...addressOf(key), distance }));
}
