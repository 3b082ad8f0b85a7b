import type { Baton } from '../models/baton.ts';
import type { Event } from '../models/event.ts';
import type { Handoff } from '../models/handoff.ts';
import type { Recall } from '../models/recall.ts';
import type { SessionFacts, Skipped } from './reader.ts';
import type { Address, IndexEntry, TermIndex, VectorIndex } from './search.ts';

/** Where work happens. Knowledge belongs to the project, and work state to the worktree. */
export interface Place {
  /** The same across a repository's clones, worktrees and renames. */
  project: string;
  /** The root of the checkout, or the folder itself outside git. */
  worktree: string;
}

export interface Worktree extends Place {
  /** Identifies the folder on its disk, so that it is recognised after a rename. */
  marker?: string;
  /** A digest of where it was cloned from, by which a shallow clone finds its project. */
  origin?: string;
  /** Work from before this time is not delivered automatically. */
  freshAt?: string;
}

export interface Session extends SessionFacts, Place {
  harness: string;
  /** The start of the first prompt. */
  title?: string;
  startedAt: string;
  updatedAt: string;
  events: number;
  prompts: number;
  /** The colleague who shared it; absent from the user's own. */
  author?: string;
}

/** How far one transcript has been read. */
export interface Source {
  path: string;
  /** How many batches have been committed for it. */
  version: number;
  cursor: unknown;
  skipped: Skipped;
  readAt: string;
}

export interface Batch {
  /** Its `version` is one more than the stored one, or 1 for a new source. An import has none. */
  source?: Source;
  /**
   * The first batch with a title settles the session's title, folder and place: a subagent's transcript may be read
   * earlier, and may have run elsewhere. The branch is always the latest.
   */
  session: SessionFacts & Place & Pick<Session, 'harness' | 'title'>;
  /** The key to give the session if it is new, for a writer that stores the newest first. A store may pass it over. */
  sessionKey?: number;
  events: Event[];
  /** By event id. An event with no entry is not found by any term. */
  entries: ReadonlyMap<string, IndexEntry>;
  /** How many tombstones the writer had taken into account. */
  tombstones: number;
}

/** What the user had us remove, kept so that no later ingest brings it back. */
export type Tombstone =
  | { type: 'session'; sessionId: string }
  /** The session grew too old. If it is resumed, what happens after `through` is kept. */
  | { type: 'expiry'; sessionId: string; through: string }
  | { type: 'project'; project: string; through: string }
  /** Enough to recognise a text, without the text. */
  | { type: 'text'; length: number; sieve: number; salt: string; digest: string };

export type StoredEvent = Event & {
  sessionId: string;
  /** Counts a session's events from 1, in the order of arrival. */
  position: number;
};

/** The first `limit` events past the position `after`; or with `before`, the last `limit` short of that position. */
export interface EventPage {
  after?: number;
  before?: number;
  limit: number;
  kind?: Event['kind'];
}

/** A process, told apart from a later one with the same id. */
export interface ProcessId {
  host: string;
  pid: number;
  started: string;
  /** If the process runs the sessions of many terminals, each of them counts as a process: this is the one meant. */
  session?: string;
}

/** The latest time that a harness ran a session with carryon attached. */
export interface Run {
  sessionId: string;
  harness: string;
  worktree: string;
  transcript: string;
  /** How the adapter is attached, in its own words. */
  mode: string;
  attended: boolean;
  process: ProcessId;
  /** The process that started the harness, as an opaque key: usually one terminal's shell. */
  terminal?: string;
  startedAt: string;
  /** Absent while it runs, and after a crash that nobody has noticed yet. */
  end?: { at: string; reason: 'clear' | 'exit' | 'crash' };
}

/** What is kept about a session beside its events and its handoff. Each function returns what is to be kept. */
export interface Revision {
  facts(facts: Pick<Session, 'title' | 'branch' | 'cwd'>): Pick<Session, 'title' | 'branch' | 'cwd'>;
  cursor(cursor: unknown): unknown;
  /** Called for receipts from the session and to it. */
  receipt(receipt: Baton): Baton;
}

export interface StoreTotals {
  sessions: number;
  events: number;
  handoffs: number;
  skipped: Skipped;
  lastCaptureAt?: string;
}

/**
 * Where everything is kept. Each method is atomic, also among processes, and returns text exactly as it was given.
 * A store masks nothing: write through `Archive` in `@carryon/memory`. `@carryon/testkit` has the conformance suite.
 */
export interface Store extends TermIndex, VectorIndex {
  source(path: string): Promise<Source | undefined>;
  /**
   * Commits events with the cursor that follows them, skipping ids that are already stored, and returns how many were
   * new. If another writer has advanced the source or added a tombstone meanwhile, it changes nothing and returns
   * `conflict`.
   */
  append(batch: Batch): Promise<number | 'conflict'>;

  session(id: string): Promise<Session | undefined>;
  /** The latest active first. `prompted` leaves out sessions in which nobody typed. */
  sessions(filter?: Partial<Place> & { idPrefix?: string; prompted?: boolean; limit?: number }): Promise<Session[]>;
  /** Some of a session's events, in order. */
  events(sessionId: string, page: EventPage): Promise<StoredEvent[]>;
  /** In no particular order, and without any that have been removed. */
  eventsAt(addresses: Address[]): Promise<StoredEvent[]>;
  findEvents(idPrefix: string, limit: number): Promise<StoredEvent[]>;

  handoff(sessionId: string): Promise<Handoff | undefined>;
  /**
   * Stores what `change` makes of the session's present handoff, with no other write in between. If the session has
   * events, the handoff is indexed under what `entryOf` gives.
   */
  updateHandoff(
    sessionId: string,
    change: (present: Handoff | undefined) => Handoff,
    entryOf?: (handoff: Handoff) => IndexEntry | undefined,
  ): Promise<Handoff>;

  /** The latest first. `worktree` is the receiving session's. */
  receipts(filter: { from?: string; to?: string; worktree?: string; limit?: number }): Promise<Baton[]>;
  /** With `expected`, it is stored only if its handoff has exactly that many receipts, so two cannot both take it. */
  addReceipt(receipt: Baton, expected?: number): Promise<boolean>;
  /** The latest first. */
  recalls(filter: { to?: string; limit: number }): Promise<Recall[]>;
  addRecall(recall: Recall): Promise<void>;

  run(sessionId: string): Promise<Run | undefined>;
  /** The latest started first. */
  runs(filter: { worktree?: string; limit: number }): Promise<Run[]>;
  putRun(run: Run): Promise<void>;

  worktrees(): Promise<Worktree[]>;
  putWorktree(worktree: Worktree): Promise<void>;
  /** Moves the sessions and runs of one worktree to another path or project. */
  relink(worktree: string, to: Place): Promise<void>;

  /** Stores what `change` makes of each of these events, with no other write in between. Ids and kinds stay. */
  reviseEvents(
    sessionId: string,
    positions: number[],
    change: (present: StoredEvent) => { event: Event; entry?: IndexEntry },
  ): Promise<void>;
  /**
   * Makes these the session's only events, and keeps its other records. With none, it is no longer listed. As for
   * `append`, a `conflict` changes nothing; it also means that the session no longer has `expected` events.
   */
  replaceEvents?(batch: Omit<Batch, 'source'>, expected: number): Promise<'conflict' | undefined>;
  /**
   * Returns how many records changed. A source whose cursor changes gains a version. With no session, it revises the
   * cursors of the transcripts that have given no event yet.
   */
  reviseRecords(sessionId: string | undefined, revision: Revision): Promise<number>;
  /** Stores what `change` makes of every recall. It returns the same object for one that is to stay. */
  reviseRecalls(change: (present: Recall) => Recall): Promise<void>;
  /** Adds a tombstone. If it names a session, all that is stored for that session goes in the same step. */
  bury(tombstone: Tombstone): Promise<void>;
  /** The oldest first, leaving out the first `skip`. */
  tombstones(skip: number): Promise<Tombstone[]>;
  /**
   * Clears the store's files of all that has been replaced or removed, in steps that let other writers in. It may await
   * `pause` between them, which stops it by rejecting.
   */
  purge(pause?: () => Promise<void>): Promise<void>;

  totals(): Promise<StoreTotals>;
  close(): Promise<void>;
}
