import { closeSync, mkdirSync, openSync, statfsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Tables } from '@carryon/backend-sql';
import { CarryonError, type Spool } from '@carryon/core';
import Database from 'better-sqlite3';
import { Kysely, Migrator } from 'kysely';
import { SharedFileDialect, withStatementCache } from './dialect.ts';
import { codeOf, explain } from './errors.ts';
import { LOCK_WAIT_MS, StoreFile } from './file.ts';
import { MIGRATIONS } from './migrations.ts';
import { SqliteStore } from './store.ts';

/** Kept in the file's `user_version`, so that opening a current store costs one pragma. */
const FORMAT = Object.keys(MIGRATIONS).length;
/** Linux's magic numbers for NFS, SMB, CIFS, SMB2, 9p, Ceph, both kinds of AFS, and OCFS2. */
const NETWORK_FILE_SYSTEMS = new Set([
  0x6969, 0x517b, 0xff534d42, 0xfe534d42, 0x01021997, 0x00c36400, 0x5346414f, 0x6b414653, 0x7461636f,
]);

/** Opens the store in the file at `path`, creating or migrating it as needed. Any number of processes may share it. */
export async function openSqliteStore(path: string): Promise<Spool> {
  let database: Database.Database | undefined;
  try {
    createPrivately(path);
    database = new Database(path, { timeout: LOCK_WAIT_MS });
    const file = new StoreFile(path);
    const format = formatOf(database);
    await configure(database, path);
    const db = new Kysely<Tables>({ dialect: new SharedFileDialect({ database: withStatementCache(database) }) });
    if (format < FORMAT) {
      const migrator = new Migrator({ db, provider: { getMigrations: async () => MIGRATIONS } });
      const { error } = await migrator.migrateToLatest();
      if (error) throw error;
      file.recallTombstones(database);
      database.pragma(`user_version = ${FORMAT}`);
    }
    const connection = database;
    return new SqliteStore(db, file, async () => (await import('sqlite-vec')).load(connection));
  } catch (error) {
    database?.close();
    throw explain(error, path);
  }
}

/** It refuses a format that is newer than this code. */
export function formatOf(database: Database.Database): number {
  const format = Number(database.pragma('user_version', { simple: true }));
  if (format <= FORMAT) return format;
  throw new CarryonError(
    'store-too-new',
    `The store at ${database.name} was written by a newer carryon (format ${format}; this one reads up to ${FORMAT}).`,
    'Upgrade carryon. The store has not been changed.',
  );
}

/** SQLite gives its WAL and journal the mode of the database file, so they are private from the start as well. */
export function createPrivately(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // Closing any descriptor of a file drops all of this process's locks on it, so leave an existing one alone.
  if (!statSync(path, { throwIfNoEntry: false })) closeSync(openSync(path, 'a', 0o600));
}

async function configure(database: Database.Database, path: string): Promise<void> {
  // WAL needs memory shared by all writers, which machines on a network do not have. A journal needs only locks.
  const onNetwork = NETWORK_FILE_SYSTEMS.has(statfsSync(path).type);
  // Changing the journal mode does not wait for a lock, so processes that create the store together take turns here.
  for (let waited = 0; ; waited += 20) {
    try {
      database.pragma(`journal_mode = ${onNetwork ? 'delete' : 'wal'}`);
      break;
    } catch (error) {
      if (!codeOf(error).startsWith('SQLITE_BUSY') || waited >= LOCK_WAIT_MS) throw error;
      await sleep(20);
    }
  }
  database.pragma(`synchronous = ${onNetwork ? 'full' : 'normal'}`);
  database.pragma('secure_delete = on');
  // In KiB. The driver's 16 MB would fill up in the engine of every long session, and the system caches the file anyway.
  database.pragma('cache_size = -2000');
  // Temporary files would hold stored text outside the private folder.
  database.pragma('temp_store = memory');
  // Each checkpoint copies the same few index pages again and waits for the disk twice, so have a quarter as many.
  database.pragma('wal_autocheckpoint = 4000');
}
