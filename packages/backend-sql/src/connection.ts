import type { IndexEntry, VectorBatch } from '@carryon/core';
import type { Expression, Kysely, SqlBool } from 'kysely';
import type { Tables } from './tables.ts';

export type EventRow = [id: string, kind: string, at: number, length: number];
export type PlacedEntry = [position: number, entry: IndexEntry];

/** A database, in a transaction or not, with the few operations that each dialect does in its own way. */
export interface Connection {
  db: Kysely<Tables>;
  /** Whether a new session's key can be chosen. */
  takesSessionKeys?: boolean;
  /** Whether `column` is one of `items`. The list is one parameter, so it may be of any length. */
  among(column: string, items: string[] | number[]): Expression<SqlBool>;
  /** Their keys count up from `first`. */
  insertEvents(first: number, rows: EventRow[]): Promise<void>;
  /** None of the positions has an entry yet. */
  addEntries(session: number, entries: PlacedEntry[]): Promise<void>;
  /** With no `positions`, all of the session's. */
  removeEntries(session: number, positions?: number[]): Promise<void>;
  /** None of the positions has a vector yet. */
  insertVectors(session: number, batch: Pick<VectorBatch, 'model' | 'vectors'>): Promise<void>;
}
