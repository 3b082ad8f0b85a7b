import type { Tables } from '@carryon/backend-sql';
import type { Exchanged, Stamp } from '@carryon/core';
import type { Kysely } from 'kysely';

/** The tables, and the columns of shared tables, that only SQLite has. */
export interface LocalTables {
  sessions: Stamp & { key: number; id: string; project: string; worktree: string };
  vectors: { key: number; vector: Buffer };
  /** `unpurged` counts removals from the index since it was last cleared of their terms. */
  state: { unpurged: number };
  sent: Stamp & { session: number; server: string };
  servers: Exchanged & { server: string };
}

export const local = (db: Kysely<Tables>) => db as unknown as Kysely<LocalTables>;
