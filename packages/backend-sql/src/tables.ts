import type { Generated } from 'kysely';

/** Every row has an owner. Each backend fills that in, and keeps a store to its own rows. */
interface Owned {
  owner: Generated<number>;
}

/** Times are milliseconds since the epoch. A `body` is JSON, which keeps NUL and lone surrogates as they came. */
export interface Tables {
  sources: Owned & {
    path: string;
    /** The session that the cursor stands in. */
    session_id: string;
    version: number;
    cursor: string;
    damaged: number;
    unknown: number;
    unfinished: number;
    read_at: number;
  };
  sessions: Owned & {
    key: Generated<number>;
    id: string;
    harness: string;
    project: string;
    worktree: string;
    cwd: string | null;
    branch: string | null;
    title: string | null;
    headless: number;
    started_at: number;
    updated_at: number;
    events: number;
    prompts: number;
    length: number;
    /** The position that its vectors reach. */
    embedded: Generated<number>;
    revision: Generated<number>;
  };
  /** Events themselves, compressed together: one by one they take a third more room. See `keys.ts` for the keys. */
  blocks: Owned & { key: number; data: Buffer };
  /** The little of each event that queries filter by. */
  events: Owned & { key: number; id: string; kind: string; at: number; length: number };
  vectors: Owned & { key: number };
  recalls: Owned & { key: number; session_id: string | null; body: string };
  tombstones: Owned & { key: number; body: string };
  /** One row. */
  state: Owned & { vector_model: string | null };
  handoffs: Owned & { session_id: string; data: Buffer };
  receipts: Owned & { key: number; from_session: string; to_session: string; body: string };
  runs: Owned & { session_id: string; worktree: string; started_at: number; body: string };
  worktrees: Owned & { path: string; body: string };
}
