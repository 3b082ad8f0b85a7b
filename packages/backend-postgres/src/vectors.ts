import { addressOf, eventKey, POSITIONS, sessionKey } from '@carryon/backend-sql';
import { CarryonError, type Neighbour, type PostingFilter, type Store } from '@carryon/core';
import { sql } from 'kysely';
import type { Database } from './driver.ts';
import { among } from './lists.ts';
import type { Postings } from './postings.ts';
import { shared } from './schema/tables.ts';

/*
 * Vectors are stored as arrays, and become pgvector's type only when they are compared. So the schema and its dumps
 * are the same with and without the extension, and it can be installed at any time.
 */

/** The schema that pgvector is installed in, if it is and this role may use it. */
export async function pgvectorSchema(db: Database): Promise<string | undefined> {
  const { rows } = await sql<{ name: string }>`select nspname as name
    from pg_extension join pg_namespace on pg_namespace.oid = extnamespace
    where extname = 'vector' and has_schema_privilege(pg_namespace.oid, 'usage')`.execute(db);
  return rows[0]?.name;
}

/** `Store.vectors`. */
export async function readVectors(db: Database, ...[id, { after, through }]: Parameters<Store['vectors']>) {
  const session = await sessionKey(shared(db), id);
  if (session === undefined) return [];
  const rows = await db
    .selectFrom('vectors')
    .select(['key', 'vector'])
    .where('key', '>', eventKey(session, after))
    .where('key', '<=', eventKey(session, through))
    .orderBy('key')
    .execute();
  return rows.map(({ key, vector }) => ({ position: addressOf(key).position, vector: Float32Array.from(vector) }));
}

/** Compares every vector in the filter, as SQLite does. An approximate index would span tenants, and give other results. */
export async function nearest(
  db: Database,
  index: Postings,
  { model, vector, filter }: { model: string; vector: Float32Array; filter: PostingFilter },
): Promise<Neighbour[]> {
  const schema = await pgvectorSchema(db);
  if (!schema) {
    const remedy = 'Its administrator can install it, and run `carryon db migrate` again.';
    throw new CarryonError(
      'no-pgvector',
      'The server has no pgvector that members may use, so it cannot search by meaning.',
      remedy,
    );
  }
  const type = sql.id(schema, 'vector');
  const cosine = sql`${sql.id(schema, 'cosine_distance')}(vector::${type}, ${[...vector]}::real[]::${type})`;
  const rows = await db
    .selectFrom('vectors')
    // A vector of zeros has no direction, and comes last.
    .select(['key', sql<number>`least(${cosine}, 2)`.as('distance')])
    .where('model', '=', model)
    .where(sql`cardinality(vector)`, '=', vector.length)
    .where(await passes(db, index, filter))
    .orderBy('distance')
    .orderBy('key', 'desc')
    .limit(filter.limit)
    .execute();
  return rows.map(({ key, distance }) => ({ ...addressOf(key), distance }));
}

async function passes(db: Database, index: Postings, filter: PostingFilter) {
  const [first, ...all] = filter.all ?? [];
  if (first) {
    const holders = await Promise.all(first.map((term) => index.postings(term, { ...filter, all, limit: Infinity })));
    return among(
      'key',
      holders.flat().map(({ session, position }) => eventKey(session, position)),
    );
  }
  const inScope = sql<boolean>`key / ${sql.lit(POSITIONS)} = any(${await index.sessionsFor(filter)})`;
  if (!filter.since && !filter.until) return inScope;
  let timely = db.selectFrom('events').select('key');
  if (filter.since) timely = timely.where('at', '>=', Date.parse(filter.since));
  if (filter.until) timely = timely.where('at', '<', Date.parse(filter.until));
  return sql<boolean>`${inScope} and key in ${timely}`;
}
