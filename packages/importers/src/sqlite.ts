import { existsSync, readFileSync, statSync } from 'node:fs';
import Database from 'better-sqlite3';

export type Row = Record<string, unknown>;

const MOST_IN_MEMORY = 500_000_000;
/** Where a database's header says whether it has a write-ahead log. */
const LOG_FLAGS = [18, 20] as const;
/** Their value for none. */
const NO_LOG = 1;

/**
 * Every row of these tables at one moment, with whatever columns they have; a table that is missing has none. Even a
 * reader makes a log's two files beside a database that nobody has open, so that one is read from a copy in memory.
 */
export function readTables<Name extends string>(path: string, ...names: Name[]): Record<Name, Row[]> {
  const isAtRest = !existsSync(`${path}-wal`) && !existsSync(`${path}-journal`) && statSync(path).size < MOST_IN_MEMORY;
  const db = new Database(isAtRest ? withoutLog(readFileSync(path)) : path, { readonly: true, fileMustExist: true });
  try {
    return db.transaction(() => {
      const present = db.prepare("SELECT name FROM sqlite_master WHERE type = 'table'").pluck().all();
      if (!names.some((name) => present.includes(name)))
        throw new Error(`It has none of the tables ${names.join(', ')}.`);
      const rowsOf = (name: Name) => (present.includes(name) ? db.prepare(`SELECT * FROM "${name}"`).all() : []);
      return Object.fromEntries(names.map((name) => [name, rowsOf(name)])) as Record<Name, Row[]>;
    })();
  } finally {
    db.close();
  }
}

const withoutLog = (bytes: Buffer) => (bytes.length > LOG_FLAGS[1] ? bytes.fill(NO_LOG, ...LOG_FLAGS) : bytes);
