import * as z from 'zod';
import { Event } from '../models/event.ts';

type Without<T, Keys extends PropertyKey> = T extends unknown ? Omit<T, Keys> : never;

/** An event before a reader has given it its id, time and agent. `key` is its identity in the source, if not its record's. */
export type Draft = Without<Event, 'id' | 'at' | 'agent'> & { key?: string };

const SessionFacts = z
  .object({
    id: z.string().min(1).describe("The harness's own id"),
    cwd: z.string().optional(),
    branch: z.string().optional(),
    headless: z.boolean().optional().describe('True if a program, not a person, drove the session'),
  })
  .describe('What a transcript says about its session');
export type SessionFacts = z.infer<typeof SessionFacts>;

const Skipped = z
  .object({
    damaged: z.number(),
    unknown: z.number(),
    unfinished: z.number().describe('A last line that is still being written. It is tried again on the next read.'),
  })
  .describe('Lines that gave no event although they might have');
export type Skipped = z.infer<typeof Skipped>;

export const NONE_SKIPPED: Readonly<Skipped> = { damaged: 0, unknown: 0, unfinished: 0 };

export function addSkipped(a: Skipped, b: Skipped): Skipped {
  return { damaged: a.damaged + b.damaged, unknown: a.unknown + b.unknown, unfinished: a.unfinished + b.unfinished };
}

export const Chunk = z
  .object({
    session: SessionFacts,
    events: z.array(Event),
    withdrawn: z
      .array(z.string())
      .optional()
      .describe('Ids of what an earlier version of the reader wrongly took for events here'),
    skipped: Skipped,
    bytesRead: z.number().describe('How many bytes of the file have been read, for showing progress'),
    cursor: z.unknown().describe('Where to go on from. Any JSON value; only the reader that made it looks inside.'),
  })
  .describe('A stretch of one transcript that belongs to one session, small enough to hold in memory');
export type Chunk = z.infer<typeof Chunk>;

/** Turns one harness's transcripts into events. It never writes to them. */
export interface TranscriptReader {
  readonly harness: string;
  /** How the names of its transcripts end: `.jsonl` by default. */
  readonly suffixes?: readonly string[];
  /** One file holds the sessions of many projects, as a database does, and so is not judged by its first. */
  readonly holdsManySessions?: boolean;
  /** The folders where the harness keeps transcripts. They need not exist. */
  folders(): string[];
  /**
   * Those of a folder's paths that are named as its transcripts are, in the order in which they must be read. It is for
   * names that `suffixes` cannot pick out, or that do not sort as they were written.
   */
  pick?(paths: readonly string[]): string[];
  /**
   * A name that the files of one session share, and that can be told from a path. A large ingest reads the newest group
   * first, and the files of each in their usual order. Without it, all of the harness's files are one group.
   */
  groupOf?(path: string): string;
  /** Whether the file is one of this harness's transcripts. */
  recognises(path: string): Promise<boolean>;
  /** Further transcripts of the same session, such as its subagents'. */
  companions(path: string): Promise<string[]>;
  /**
   * Everything after `cursor`, which is undefined the first time. Yields nothing if nothing is new. A half-written
   * last line is left for the next call. If the file was replaced it is read from the start, giving the same ids.
   */
  read(path: string, cursor: unknown): AsyncIterable<Chunk>;
  /** Whether an earlier version of the reader began this cursor, so that reading from the start would give better events. */
  isOutdated?(cursor: unknown): boolean;
}

/** Whether a typed line is one of carryon's commands that asks for no work, and so is no prompt. */
export function isHousekeeping(text: string): boolean {
  return /^\/carryon:(?!autopilot (?!status$|stop$))/.test(text);
}
