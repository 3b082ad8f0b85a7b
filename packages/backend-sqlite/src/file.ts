import { appendFileSync, existsSync, readFileSync, statSync } from 'node:fs';
import { CarryonError, type Tombstone } from '@carryon/core';
import type Database from 'better-sqlite3';
import { explain } from './errors.ts';

const VERSION = 1;
/** How long a connection waits for another's lock on the file. */
export const LOCK_WAIT_MS = 5000;

/** What an open store has to know of its file: that it is still there, and what must outlive it. */
export class StoreFile {
  readonly #inode: number | undefined;
  /** A second copy of the tombstones. If they were lost with the store, ingest would bring back what they name. */
  readonly #tombstones: string;

  constructor(private readonly path: string) {
    this.#inode = this.#presentInode();
    this.#tombstones = `${path}.forgotten`;
  }

  /** SQLite would go on writing to a file that has been set aside or deleted, where nobody will look. */
  checkInPlace(): void {
    if (this.#presentInode() === this.#inode) return;
    throw new CarryonError('store-replaced', `The store at ${this.path} was replaced while in use.`, 'Try again.');
  }

  keepTombstone(tombstone: Tombstone): void {
    try {
      // The leading line break parts this line from a torn one before it.
      const line = `\n${JSON.stringify({ version: VERSION, tombstone })}`;
      appendFileSync(this.#tombstones, line, { mode: 0o600, flush: true });
    } catch (error) {
      throw explain(error, this.path);
    }
  }

  /** Gives a new store the tombstones of the one that was here before. */
  recallTombstones(database: Database.Database): void {
    if (!existsSync(this.#tombstones)) return;
    const lines = JSON.stringify(readFileSync(this.#tombstones, 'utf8').split('\n'));
    const insert = database.prepare(`insert into tombstones (body)
      select distinct value -> 'tombstone' from json_each(?)
      where iif(json_valid(value), value ->> 'version' = ${VERSION}, false) and not exists (select 1 from tombstones)`);
    database.transaction(() => insert.run(lines)).immediate();
  }

  #presentInode(): number | undefined {
    return statSync(this.path, { throwIfNoEntry: false })?.ino;
  }
}
