import type { Generated } from 'kysely';

/** Every row has an owner and a visibility. A local store has one owner, so here they keep their defaults. */
interface Owned {
  owner: Generated<number>;
  /** 0 is private, 1 is visible to the team. */
  visibility: Generated<number>;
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
  };
  /** Events themselves, compressed together: one by one they take a third more room. */
  blocks: Owned & { key: Generated<number>; session: number; count: number; length: number; data: Buffer };
  /** Where each event is, and the little that queries filter by. */
  events: Owned & {
    position: Generated<number>;
    id: string;
    session: number;
    kind: string;
    block: number;
    slot: number;
  };
  handoffs: Owned & { session_id: string; data: Buffer };
  receipts: Owned & { key: Generated<number>; from_session: string; to_session: string; body: string };
  runs: Owned & { session_id: string; worktree: string; started_at: number; body: string };
  worktrees: Owned & { path: string; body: string };
}
