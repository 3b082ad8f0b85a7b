/** What a text is found by. `@carryon/memory` makes it, and a store reads no meaning into it. */
export interface IndexEntry {
  /** Each once. A term is at most 200 bytes, and its only ASCII characters are a to z, digits and `_`. */
  terms: string[];
  /** Summed for each session. */
  length: number;
  /** From 0 to 255. It comes back with every posting, so that ranking needs no second look-up. */
  tag: number;
}

/** Which sessions to look in. */
export interface Scope {
  project?: string;
  sessionId?: string;
  harness?: string;
}

/** What ranking needs to know of a session. Times are milliseconds since the epoch. */
export interface SessionStatistics {
  /** Stands for the session in postings. It rises as sessions are stored, unless `Batch.sessionKey` chose it. */
  key: number;
  id: string;
  events: number;
  length: number;
  startedAt: number;
  updatedAt: number;
}

/** An event, or at position 0 its session's handoff. */
export interface Address {
  /** A `SessionStatistics.key`. */
  session: number;
  position: number;
}

export interface Posting extends Address {
  tag: number;
}

export interface Neighbour extends Address {
  /** One less the cosine. */
  distance: number;
}

export interface PostingFilter extends Scope {
  /** Only these sessions, by their keys. */
  sessions?: number[];
  /** Only entries that also hold a term from each of these lists. */
  all?: string[][];
  since?: string;
  /** Not included. */
  until?: string;
  limit: number;
}

/** A store only says which entries hold a term. Scoring is not its job, so every store ranks alike. */
export interface TermIndex {
  /** In the order of their keys. */
  statistics(scope: Scope): Promise<SessionStatistics[]>;
  /** The last `limit` entries that hold `term`, from the highest address down. */
  postings(term: string, filter: PostingFilter): Promise<Posting[]>;
  /**
   * Those of `terms` that some entry holds, and the first `limit` in order that start with `prefix`. It may also give
   * terms from outside the scope, or of entries that have been removed. Without it, typos find nothing.
   */
  findTerms?(
    terms: string[],
    prefix: string,
    filter: Pick<PostingFilter, keyof Scope | 'sessions' | 'limit'>,
  ): Promise<string[]>;
}

/** The part of a session that has no vectors yet. */
export interface Backlog {
  sessionId: string;
  /** The position that vectors reach. */
  after: number;
  /** How many events follow it. */
  events: number;
  /** Changes whenever the session's text is revised. */
  revision: number;
}

export interface VectorBatch extends Pick<Backlog, 'sessionId' | 'revision'> {
  model: string;
  /** The position that vectors reach with this batch. Not every event up to it need have one. */
  through: number;
  vectors: { position: number; vector: Float32Array }[];
}

/** Vectors of events, all from one model. Revising or removing an event removes its vector. */
export interface VectorIndex {
  vectorModel(): Promise<string | undefined>;
  /** Drops every vector, unless they are from `model` already. */
  setVectorModel(model: string): Promise<void>;
  /** The latest active session first. */
  backlog(): Promise<Backlog[]>;
  /** False, with nothing stored, if the model or the session's revision has changed since the text was read. */
  addVectors(batch: VectorBatch): Promise<boolean>;
  /** By cosine, the nearest first. Among many thousands, a store may miss a few in order to be quick. */
  nearest(vector: Float32Array, filter: PostingFilter): Promise<Neighbour[]>;
  /** Those of a session's events past the position `after` and up to `through`, in order. */
  vectors(sessionId: string, range: { after: number; through: number }): Promise<VectorBatch['vectors']>;
}
