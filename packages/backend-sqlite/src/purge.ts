import { setTimeout as sleep } from 'node:timers/promises';
import { CarryonError } from '@carryon/core';
import { type Kysely, sql } from 'kysely';
import { LOCK_WAIT_MS } from './file.ts';
import type { LocalTables } from './tables.ts';

const PAGES_PER_STEP = 2000;
/** For a caller that pauses, and so has others waiting for its thread. */
const PAGES_PER_SHORT_STEP = 400;
/** Longer than the 100 ms that SQLite sleeps between tries for a lock, so that a waiting writer gets its turn. */
const PAUSE_MS = 120;
/** Several waits for a lock, since the processes that are ahead may each be in one. */
const LOG_WAIT_MS = 3 * LOCK_WAIT_MS;

/** `Store.purge`. `secure_delete` zeroes freed pages, which leaves the index's dead terms and the WAL. */
export async function purge(db: Kysely<LocalTables>, pause?: () => Promise<void>): Promise<void> {
  const { unpurged } = await db.selectFrom('state').select('unpurged').executeTakeFirstOrThrow();
  if (unpurged > 0) {
    const pages = pause ? PAGES_PER_SHORT_STEP : PAGES_PER_STEP;
    const step = (count: number) => db.transaction().execute((transaction) => mergeSome(transaction, count));
    // A negative count starts a merge of every segment, over again if anyone has written since. A positive one goes on
    // with that merge, but may give way to newer segments before it is done.
    while (await step(-pages)) {
      do await sleep(PAUSE_MS).then(pause);
      while (await step(pages));
      if (!(await hasDeleted(db))) break;
    }
    await db.updateTable('state').set({ unpurged: 0 }).where('unpurged', '=', unpurged).execute();
  }
  await emptyLog(db);
}

/** One step of merging the index into a single segment, which is when FTS5 drops deleted terms. False when done. */
async function mergeSome(db: Kysely<LocalTables>, pages: number): Promise<boolean> {
  const changes = async () => (await sql<{ n: number }>`select total_changes() as n`.execute(db)).rows[0]?.n ?? 0;
  const before = await changes();
  await sql`insert into terms (terms, rank) values ('merge', ${sql.lit(pages)})`.execute(db);
  // The command itself counts as one change.
  return (await changes()) - before > 1;
}

/** FTS5 lists a segment's deleted rows on pages whose ids start at 2 ** 53, and drops them with the segment. */
async function hasDeleted(db: Kysely<LocalTables>): Promise<boolean> {
  return (await sql`select 1 from terms_data where id >= (1 << 53) limit 1`.execute(db)).rows.length > 0;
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
