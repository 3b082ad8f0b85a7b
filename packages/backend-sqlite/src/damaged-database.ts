import {
  closeSync,
  copyFileSync,
  existsSync,
  openSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeSync,
} from 'node:fs';
import Database from 'better-sqlite3';
import type { Row } from './rows.ts';

/** Where SQLite's header keeps the size of a page. */
const PAGE_SIZE_AT = 16;
/** Where it keeps how many pages the file has. */
const PAGE_COUNT_AT = 28;
/** After a row that cannot be read, each try is this much further on than the last. */
const STRIDE = 1.2;

export const SUFFIXES = ['', '-wal', '-journal'];

export function removeDatabase(path: string): void {
  for (const suffix of [...SUFFIXES, '-shm']) rmSync(path + suffix, { force: true });
}

/** A damaged database, read around its bad pages. SQLite's own `.recover` is not in the library that we bind. */
export class DamagedDatabase {
  readonly #database: Database.Database | undefined;

  /**
   * It reads a copy at `scratch`, since even reading can change a database. `model` is a closed and empty store, whose
   * first page stands in for a ruined one: stores that were made alike have their tables on the same pages.
   */
  constructor(
    path: string,
    private readonly scratch: string,
    model: string,
  ) {
    const header = readFileSync(model);
    const pageSize = header.readUInt16BE(PAGE_SIZE_AT);
    const firstPage = header.subarray(0, pageSize).fill(0, PAGE_COUNT_AT, PAGE_COUNT_AT + 4);
    this.#database = this.#open(path, pageSize) ?? this.#open(path, pageSize, firstPage);
  }

  #open(path: string, pageSize: number, firstPage?: Buffer): Database.Database | undefined {
    removeDatabase(this.scratch);
    for (const suffix of SUFFIXES) if (existsSync(path + suffix)) copyFileSync(path + suffix, this.scratch + suffix);
    // SQLite would fill a page that is cut short with zeros, and give its rows as if they were whole.
    const size = statSync(this.scratch, { throwIfNoEntry: false })?.size ?? 0;
    if (size % pageSize > 0) truncateSync(this.scratch, size - (size % pageSize));
    if (firstPage) {
      const file = openSync(this.scratch, 'r+');
      writeSync(file, firstPage);
      closeSync(file);
    }
    const database = new Database(this.scratch).unsafeMode();
    try {
      // With this, SQLite reads a file that is shorter than its header says, and passes over bad parts of the schema.
      database.exec('pragma writable_schema = on; pragma cell_size_check = on; pragma temp_store = memory');
      database.prepare('select * from blocks');
      return database;
    } catch {
      database.close();
      return undefined;
    }
  }

  /** The rows that a query gives before it fails, and then whether it failed. */
  *#read(query: string, ...values: number[]): Generator<Row, boolean> {
    try {
      yield* this.#database?.prepare<number[], Row>(query).iterate(...values) ?? [];
      return false;
    } catch {
      return true;
    }
  }

  /** The rows of `table` with ids from `first` to `last` that can still be reached. Some may come twice. */
  *rows(table: string, first: number, last: number): Generator<Row> {
    const query = `select rowid as id_of_row, * from ${table} where rowid between ? and ? order by rowid`;
    for (let [from, reached, stride] = [first, first, 1]; from <= last; ) {
      const reading = this.#read(query, from, last);
      const start = from;
      let next = reading.next();
      for (; !next.done; next = reading.next()) {
        const { id_of_row: id, ...row } = next.value;
        from = Math.max(from, Number(id)) + 1;
        yield row;
      }
      const hasFailed = next.value;
      // A stride may have landed past the end of the damage, so go back to it.
      if (start > reached && (from > start || !hasFailed))
        for (const { id_of_row: _, ...row } of this.#read(`${query} desc`, reached, start - 1)) yield row;
      if (!hasFailed) return;
      if (from > start) [reached, stride] = [from, 1];
      from = from === last ? last + 1 : Math.min(from + stride, last);
      stride = Math.ceil(stride * STRIDE);
    }
  }

  /** By row id, the first column of an index: a second copy of it, on other pages. It is read in from both ends. */
  indexed(table: string, index: string, column: string): Map<number, string> {
    const query = `select rowid as key, ${column} as value from ${table} indexed by ${index} order by ${column}`;
    const values = new Map<number, string>();
    for (const order of ['asc', 'desc'])
      for (const { key, value } of this.#read(`${query} ${order}`)) values.set(Number(key), String(value));
    return values;
  }

  close(): void {
    this.#database?.close();
    removeDatabase(this.scratch);
  }
}
