import { closeSync, openSync, writeSync } from 'node:fs';
import Database from 'better-sqlite3';

export const PAGE_BYTES = 4096;

/** The numbers of the pages that hold the rows of a table or an index, in the order of their keys. */
export function pagesOf(path: string, name: string): number[] {
  const database = new Database(path);
  const query = "select pageno from dbstat where name = ? and pagetype != 'internal' order by path";
  const pages = database.prepare<[string], number>(query).pluck().all(name);
  database.close();
  return pages;
}

/** Pages count from 1. */
export function overwritePage(path: string, page: number, bytes: Uint8Array = new Uint8Array(PAGE_BYTES)): void {
  const file = openSync(path, 'r+');
  writeSync(file, bytes, 0, bytes.length, (page - 1) * PAGE_BYTES);
  closeSync(file);
}
