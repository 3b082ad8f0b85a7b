import { existsSync, linkSync, mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { whenFree } from '@carryon/core/internal';
import Database from 'better-sqlite3';
import { SUFFIXES } from './damaged-database.ts';
import { explain } from './errors.ts';
import { LOCK_WAIT_MS } from './file.ts';
import { createPrivately, formatOf } from './open.ts';

/** Writes the store as it is at one moment to a new file, while other processes go on using it. */
export function copySqliteStore(path: string, target: string): void {
  let database: Database.Database | undefined;
  try {
    createPrivately(target);
    database = new Database(path, { fileMustExist: true, timeout: LOCK_WAIT_MS });
    formatOf(database);
    database.prepare('vacuum into ?').run(target);
  } catch (error) {
    throw explain(error, `${path}, or its copy at ${target},`);
  } finally {
    database?.close();
  }
}

/**
 * Moves a store, with its log, to `target` on the same disk. The next process to open `path` makes a new one, which
 * keeps the tombstones. One that still has the old store open fails with `store-replaced` when it next writes.
 */
export function setSqliteStoreAside(path: string, target: string): void {
  mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
  // Linked before any is removed, so that no moment has a database apart from its log.
  for (const suffix of SUFFIXES.toReversed()) if (existsSync(path + suffix)) linkSync(path + suffix, target + suffix);
  for (const suffix of ['-shm', ...SUFFIXES.toReversed()]) whenFree(path, () => rmSync(path + suffix, { force: true }));
}
