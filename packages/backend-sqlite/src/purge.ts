import { setTimeout as sleep } from 'node:timers/promises';
import { CarryonError } from '@carryon/core';
import { type Kysely, sql } from 'kysely';
import { LOCK_WAIT_MS } from './file.ts';
import type { LocalTables } from './tables.ts';

const PAGES_PER_STEP = 2000;
/** Longer than the 100 ms that SQLite sleeps between tries for a lock, so that a waiting writer gets its turn. */
const PAUSE_MS = 120;
/** Several waits for a lock, since the processes that are ahead may each be in one. */
const LOG_WAIT_MS = 3 * LOCK_WAIT_MS;

/** `Store.purge`. `secure_delete` zeroes freed pages, which leaves the index's dead terms and the WAL. */
export async function purge(db: Kysely<LocalTables>, pause?: () => Promise<void>): Promise<void> {
  const { unpurged } = await db.selectFrom('state').select('unpurged').executeTakeFirstOrThrow();
  if (unpurged > 0) {
    while (await db.transaction().execute(mergeSome)) await sleep(PAUSE_MS).then(pause);
    await db.updateTable('state').set({ unpurged: 0 }).where('unpurged', '=', unpurged).execute();
  }
  await emptyLog(db);
}

/** One step of merging the index into a single segment, which is when FTS5 drops deleted terms. False when done. */
async function mergeSome(db: Kysely<LocalTables>): Promise<boolean> {
  const changes = async () => (await sql<{ n: number }>`select total_changes() as n`.execute(db)).rows[0]?.n ?? 0;
  const before = await changes();
  await sql`insert into terms (terms, rank) values ('merge', ${sql.lit(-PAGES_PER_STEP)})`.execute(db);
  // The command itself counts as one change.
  return (await changes()) - before > 1;
}

async function emptyLog(db: Kysely<LocalTables>): Promise<void> {
  const deadline = performance.now() + LOG_WAIT_MS;
  while (performance.now() < deadline) {
    const { rows } = await sql<{ busy: number }>`pragma wal_checkpoint(truncate)`.execute(db);
    if (!rows[0]?.busy) return;
    // It waits for readers and writers, but not for another process's checkpoint.
    await sleep(PAUSE_MS);
  }
  throw new CarryonError(
    'store-busy',
    "The text was removed, but another program is holding the store's log, which still has a copy.",
    'Run the command again when that program has finished.',
  );
}
