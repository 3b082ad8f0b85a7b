import { statSync } from 'node:fs';
import { POSITIONS } from '@carryon/backend-sql';
import { describeError } from '@carryon/core';
import Database from 'better-sqlite3';
import { codeOf, explain, isDamage } from './errors.ts';
import { LOCK_WAIT_MS } from './file.ts';
import { formatOf } from './open.ts';
import { eventsIn, isSound, type Row } from './rows.ts';

const MOST_PROBLEMS = 10;

/**
 * What is wrong with the store at `path`: nothing, if it is sound or absent. It reads all of it as it was at one
 * moment, changes none of its content, and holds up no writer unless the store is on a network.
 */
export function checkSqliteStore(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })) return [];
  let database: Database.Database | undefined;
  try {
    // Not read-only, or it could not roll back the journal that a killed writer has left.
    database = new Database(path, { fileMustExist: true, timeout: LOCK_WAIT_MS });
    database.exec('begin');
    const format = formatOf(database);
    const pages = database.prepare<[], string>(`pragma integrity_check(${MOST_PROBLEMS})`).pluck().all();
    if (pages[0] !== 'ok') return pages.flatMap((text) => text.split('\n')).filter((line) => !line.startsWith('***'));
    return format === 0 ? [] : [...unreadable(database), ...miscounted(database)].slice(0, MOST_PROBLEMS);
  } catch (error) {
    // A damaged schema or index can also fail as plain bad SQL.
    if (isDamage(error) || codeOf(error) === 'SQLITE_ERROR') return [describeError(error)];
    throw explain(error, path);
  } finally {
    database?.close();
  }
}

/** SQLite checks its trees, and not what their rows hold. */
function* unreadable(database: Database.Database): Generator<string> {
  for (const table of ['sources', 'handoffs', 'receipts', 'recalls', 'runs', 'worktrees', 'tombstones']) {
    for (const row of database.prepare<[], Row>(`select rowid as rowid, * from ${table}`).iterate())
      if (!isSound(row)) yield `Row ${row.rowid} of ${table} cannot be read.`;
  }
}

/** Each session's events must be numbered from 1 with no gap, and be in blocks that unpack. */
function* miscounted(database: Database.Database): Generator<string> {
  const stored = new Map<number, number>();
  for (const row of database.prepare<[], Row & { key: number }>('select key, data from blocks').iterate()) {
    const session = Math.floor(row.key / POSITIONS);
    const before = stored.get(session) ?? 0;
    stored.set(session, row.key % POSITIONS === before + 1 ? before + eventsIn(row).length : Number.NaN);
  }
  const sessions = database.prepare<[], { key: number; id: string; events: number; listed: number }>(
    `select key, id, events, (select count(*) from events
       where key between sessions.key * ${POSITIONS} + 1 and sessions.key * ${POSITIONS} + sessions.events) as listed
     from sessions`,
  );
  for (const { key, id, events, listed } of sessions.iterate()) {
    if (listed !== events || stored.get(key) !== events) yield `Session ${id} lacks some of its ${events} events.`;
    stored.delete(key);
  }
  if (stored.size > 0) yield 'There are events that belong to no session.';
}
