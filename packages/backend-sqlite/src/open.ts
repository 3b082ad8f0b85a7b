import { closeSync, mkdirSync, openSync, statfsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Tables } from '@carryon/backend-sql';
import { CarryonError, describeError, type Spool } from '@carryon/core';
import Database from 'better-sqlite3';
import { Kysely, Migrator } from 'kysely';
import { SharedFileDialect, withStatementCache } from './dialect.ts';
import { MIGRATIONS } from './migrations.ts';
import { SqliteStore } from './store.ts';

/** Kept in the file's `user_version`, so that opening a current store costs one pragma. */
const FORMAT = Object.keys(MIGRATIONS).length;
const LOCK_WAIT_MS = 5000;
/** Linux's magic numbers for NFS, SMB, CIFS, SMB2 and 9p. */
const NETWORK_FILE_SYSTEMS = new Set([0x6969, 0x517b, 0xff534d42, 0xfe534d42, 0x01021997]);

/** Opens the store in the file at `path`, creating or migrating it as needed. Any number of processes may share it. */
export async function openSqliteStore(path: string): Promise<Spool> {
  let database: Database.Database | undefined;
  try {
    createPrivately(path);
    database = new Database(path, { timeout: LOCK_WAIT_MS });
    const format = Number(database.pragma('user_version', { simple: true }));
    if (format > FORMAT) {
      throw new CarryonError(
        'store-too-new',
        `The store at ${path} was written by a newer carryon (format ${format}; this one reads up to ${FORMAT}).`,
        'Upgrade carryon. The store has not been changed.',
      );
    }
    await configure(database, path);
    const db = new Kysely<Tables>({ dialect: new SharedFileDialect({ database: withStatementCache(database) }) });
    if (format < FORMAT) {
      const migrator = new Migrator({ db, provider: { getMigrations: async () => MIGRATIONS } });
      const { error } = await migrator.migrateToLatest();
      if (error) throw error;
      database.pragma(`user_version = ${FORMAT}`);
    }
    const connection = database;
    return new SqliteStore(db, async () => (await import('sqlite-vec')).load(connection));
  } catch (error) {
    database?.close();
    throw CarryonError.is(error) ? error : explain(error, path);
  }
}

/** SQLite gives its WAL and journal the mode of the database file, so they are private from the start as well. */
function createPrivately(path: string): void {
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
  // Temporary files would hold stored text outside the private folder.
  database.pragma('temp_store = memory');
  // Each checkpoint copies the same few index pages again and waits for the disk twice, so have a quarter as many.
  database.pragma('wal_autocheckpoint = 4000');
}

function codeOf(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : '';
}

function explain(error: unknown, path: string): CarryonError {
  const cause = describeError(error).split('\n')[0]?.replace(/\.$/, '');
  const message = `The store at ${path} cannot be opened: ${cause}.`;
  const code = codeOf(error);
  let remedy = 'Check that its folder is writable and the disk is not full, or set CARRYON_HOME to another folder.';
  if (/NOTADB|CORRUPT/.test(code)) remedy = 'Move that file aside, then run `carryon ingest` to build a new one.';
  if (/BUSY/.test(code)) remedy = 'Another program holds a lock on it: try again when that has finished.';
  if (/DLOPEN/.test(code) || cause?.includes('bindings'))
    remedy = 'Run `npm rebuild better-sqlite3`, or install carryon again.';
  return new CarryonError('store-unavailable', message, remedy, { cause: error });
}
