import { setTimeout as sleep } from 'node:timers/promises';
import { CarryonError } from '@carryon/core';
import { type Kysely, sql } from 'kysely';
import type { Tables } from './tables.ts';

const CHECKPOINT_TRIES = 3;

/** `Store.purge`. `secure_delete` has zeroed the freed pages, but the WAL still holds them as they were. */
export async function purge(db: Kysely<Tables>): Promise<void> {
  for (let tries = 0; tries < CHECKPOINT_TRIES; tries++) {
    const { rows } = await sql<{ busy: number }>`pragma wal_checkpoint(truncate)`.execute(db);
    if (!rows[0]?.busy) return;
    // It waits for readers and writers, but not for another process's checkpoint.
    await sleep(200);
  }
  throw new CarryonError(
    'store-busy',
    "The text was removed, but another program is holding the store's log, which still has a copy.",
    'Run the command again when that program has finished.',
  );
}
