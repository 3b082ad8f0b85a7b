import type { Neighbour, PostingFilter, TermIndex } from './search.ts';
import type { Batch, Store } from './store.ts';

/** How far a session had come when it was sent. */
export interface Stamp {
  events: number;
  /** Counts the changes to its place, its facts, its handoff and its receipts. */
  records: number;
  /** Counts the times that its events were revised. */
  revision: number;
}

export interface Unsent extends Stamp {
  sessionId: string;
  project: string;
  worktree: string;
  /** Absent if the server has never confirmed it. */
  sent?: Stamp;
}

/** How many of each side's tombstones have been passed to the other. */
export interface Exchanged {
  local: number;
  remote: number;
}

/**
 * A local store that knows what each server still lacks. It keeps counts and no second copy of any text, so what is
 * masked or forgotten while a server is down never reaches that server.
 */
export interface Spool extends Store {
  /** In the order that they were first stored. With no `projects`, those of all. */
  unsent(server: string, projects?: string[]): Promise<Unsent[]>;
  /** Takes an older stamp too: a writer that was overtaken may have put older data on the server. */
  markSent(server: string, sessionId: string, stamp: Stamp): Promise<void>;
  /** As if that server had never been sent anything. */
  forgetSent(server: string): Promise<void>;
  exchanged(server: string): Promise<Exchanged>;
  markExchanged(server: string, exchanged: Exchanged): Promise<void>;
}

/** All that a member may read on a server: their own sessions, and those that colleagues have shared. */
export interface TeamHistory
  extends TermIndex,
    Pick<Store, 'session' | 'sessions' | 'events' | 'eventsAt' | 'findEvents' | 'handoff'> {
  /** Among the vectors that `model` made. It rejects, saying why, if the server cannot compare vectors. */
  nearest(model: string, vector: Float32Array, filter: PostingFilter): Promise<Neighbour[]>;
}

/** A text for the whole team, in the form of a session, so that it is searched, masked and forgotten as one is. */
export interface Publication extends Pick<Batch, 'session' | 'events' | 'entries'> {
  /** The tenant's retention does not apply to it. */
  lasting: boolean;
}

/** One member's connection to a team's server. While that is down or slow, calls reject with `server-unreachable`. */
export interface TeamServer {
  /** For people: it never holds the password. */
  readonly name: string;
  readonly tenant: string;
  readonly member: string;
  /** The member's own data, which nobody else can change. */
  readonly store: Store;
  readonly history: TeamHistory;
  /** Whether the server can search by meaning. */
  hasVectors(): Promise<boolean>;
  /** The projects in which the team may read all of this member's sessions, present and future. */
  sharedProjects(): Promise<string[]>;
  shareProject(project: string, isShared: boolean): Promise<void>;
  /** Replaces any earlier one with the same id. */
  publish(publication: Publication): Promise<void>;
  /** Removes a publication, and leaves no tombstone. False if there was none. */
  withdraw(id: string): Promise<boolean>;
  close(): Promise<void>;
}
