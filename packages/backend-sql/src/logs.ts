import type { Kysely } from 'kysely';
import type { Tables } from './tables.ts';

/**
 * The highest key in a table whose rows are numbered in their order of arrival, or 0. No sequence numbers them: one
 * that tenants had in common would tell each how busy the others are.
 */
export async function lastKey(db: Kysely<Tables>, table: 'tombstones' | 'receipts' | 'recalls'): Promise<number> {
  return (await db.selectFrom(table).select('key').orderBy('key', 'desc').limit(1).executeTakeFirst())?.key ?? 0;
}
