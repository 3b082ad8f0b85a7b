import type { Event } from '../models/event.ts';

type Without<T, Keys extends PropertyKey> = T extends unknown ? Omit<T, Keys> : never;

/** An event before a reader has given it its id, time and agent. `key` is its identity in the source, if not its record's. */
export type Draft = Without<Event, 'id' | 'at' | 'agent'> & { key?: string };

/** What a transcript says about its session. */
export interface SessionFacts {
  /** The harness's own id. */
  id: string;
  cwd?: string;
  branch?: string;
  /** True if a program, not a person, drove the session. */
  headless?: boolean;
}

/** Lines that gave no event although they might have. */
export interface Skipped {
  damaged: number;
  unknown: number;
  /** A last line that is still being written. It is tried again on the next read. */
  unfinished: number;
}

export const NONE_SKIPPED: Readonly<Skipped> = { damaged: 0, unknown: 0, unfinished: 0 };

export function addSkipped(a: Skipped, b: Skipped): Skipped {
  return { damaged: a.damaged + b.damaged, unknown: a.unknown + b.unknown, unfinished: a.unfinished + b.unfinished };
}

/** A stretch of one transcript that belongs to one session, small enough to hold in memory. */
export interface Chunk {
  session: SessionFacts;
  events: Event[];
  skipped: Skipped;
  /** How many bytes of the file have been read, for showing progress. */
  bytesRead: number;
  /** Where to go on from. Any JSON value; only the reader that made it looks inside. */
  cursor: unknown;
}

/** Turns one harness's transcripts into events. It never writes to them. */
export interface TranscriptReader {
  readonly harness: string;
  /** The folders where the harness keeps transcripts. They need not exist. */
  folders(): string[];
  /** Whether the file is one of this harness's transcripts. */
  recognises(path: string): Promise<boolean>;
  /** Further transcripts of the same session, such as its subagents'. */
  companions(path: string): Promise<string[]>;
  /**
   * Everything after `cursor`, which is undefined the first time. Yields nothing if nothing is new. A half-written
   * last line is left for the next call. If the file was replaced it is read from the start, giving the same ids.
   */
  read(path: string, cursor: unknown): AsyncIterable<Chunk>;
}
