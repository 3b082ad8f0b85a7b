import { hash } from 'node:crypto';
import { statSync } from 'node:fs';
import type { Duplex } from 'node:stream';
import {
  type Chunk,
  type Event,
  NONE_SKIPPED,
  type ReadableFile,
  readLines,
  type SessionFacts,
  type TranscriptReader,
} from '@carryon/core';
import { linesBefore, linesIn, openText } from './text-file.ts';

/** Bytes of transcript to a chunk, and so to a transaction: it bounds memory, and how long other writers wait. */
const CHUNK_BYTES = 4 << 20;
const LINES_SAMPLED = 50;

/** What is particular to one harness's transcripts, if they are files that grow by a JSON value to a line. */
export interface JsonlFormat<Entry, State extends object> {
  harness: string;
  folders(): string[];
  /** How the files' names end: `.jsonl` by default. */
  suffix?: string;
  /** For each further ending of a compressed file, such as `.gz`, what makes a stream that decompresses it. */
  compressed?: Record<string, () => Duplex>;
  /** Further files of the same session, such as its subagents'. */
  companions?(path: string): Promise<string[]>;
  /** See `TranscriptReader.groupOf`. */
  groupOf?(path: string): string;
  /** Raise it whenever the same lines give better events, and stored sessions are read again. It starts at 1. */
  edition?: number;
  /** Whether a line shows that the file is this harness's. The first fifty are tried. */
  owns(line: string): boolean;
  /** If the line is damaged, it throws or gives undefined. */
  parse(line: string): Entry | undefined;
  /** Begins one pass over what is new in a file. Undefined leaves the file unread. */
  translator(
    file: JsonlFile<State>,
  ): Translator<Entry, State> | undefined | Promise<Translator<Entry, State> | undefined>;
}

export interface JsonlFile<State> {
  path: string;
  /** A time for events that have none. */
  modifiedAt: string;
  /** The state at the end of the last pass, if this one goes on from there. */
  resumed?: State;
  /** The same, if the file has been rewritten since, and so is read from its start. */
  replaced?: State;
  /** The lines before the one at hand, for what is too much to keep in the state. */
  earlierLines(): AsyncIterable<string>;
}

export interface Translator<Entry, State> {
  translate(entry: Entry, line: string): Translation | Promise<Translation>;
  /** Whether the entry may belong to another session than the last. It is asked before `translate`. */
  changesSession?(entry: Entry): boolean | Promise<boolean>;
  /** The session that the last entry belongs to. */
  session(): SessionFacts;
  /** All that later entries depend on, as JSON. It is saved beside `version`, `edition`, `offset` and `check`. */
  state(): State;
}

export interface Translation {
  events?: Event[];
  /** Ids of what an earlier edition wrongly took for events here. */
  withdrawn?: string[];
  /** The entry is of a type that the reader does not know, and is counted as skipped. */
  isUnknown?: boolean;
}

interface Position {
  version: 1;
  /** The edition that first read the file. */
  edition?: number;
  offset: number;
  /** A digest of the bytes just before `offset`. If they differ, the file has been rewritten. */
  check: string;
}

/** A reader that streams, goes on where it left off, notices a rewritten file, and counts the lines that it skips. */
export function jsonlSource<Entry, State extends object>(format: JsonlFormat<Entry, State>): TranscriptReader {
  const { harness, folders, suffix = '.jsonl', compressed = {}, companions = async () => [], edition = 1 } = format;
  const decompressorOf = (path: string) => Object.entries(compressed).find(([ending]) => path.endsWith(ending))?.[1];
  return {
    harness,
    suffixes: ['', ...Object.keys(compressed)].map((ending) => suffix + ending),
    folders,
    companions,
    groupOf: format.groupOf,
    isOutdated: (cursor) => ((cursor as Position | undefined)?.edition ?? 1) < edition,
    async recognises(path) {
      let seen = 0;
      for await (const line of linesIn(path, decompressorOf(path))) {
        if (format.owns(line)) return true;
        if (++seen > LINES_SAMPLED) break;
      }
      return false;
    },
    read: (path, cursor) =>
      chunksOf({ ...format, edition }, path, cursor as (Position & State) | undefined, decompressorOf(path)),
  };
}

async function* chunksOf<Entry, State extends object>(
  format: JsonlFormat<Entry, State>,
  path: string,
  saved: (Position & State) | undefined,
  decompress: (() => Duplex) | undefined,
): AsyncGenerator<Chunk> {
  const { size, mtime } = statSync(path);
  const file = await openText(path, decompress);
  try {
    const cursor = saved?.version === 1 ? structuredClone(saved) : undefined;
    const isResumed = cursor !== undefined && cursor.check === (await checkBefore(file, cursor.offset));
    let offset = isResumed ? cursor.offset : 0;
    const translator = await format.translator({
      path,
      modifiedAt: mtime.toISOString(),
      [isResumed ? 'resumed' : 'replaced']: cursor,
      earlierLines: () => linesBefore(file, offset),
    });
    if (!translator) return;

    let chunk = emptyChunk(offset);
    const finishChunk = async (): Promise<Chunk> => {
      const { events, withdrawn, skipped } = chunk;
      chunk = emptyChunk(offset);
      const edition = cursor ? cursor.edition : format.edition;
      const position: Position = { version: 1, edition, offset, check: await checkBefore(file, offset) };
      return {
        session: { ...translator.session() },
        events,
        ...(withdrawn.length > 0 && { withdrawn }),
        skipped,
        bytesRead: decompress ? Math.min(offset, size) : offset,
        cursor: { ...structuredClone(translator.state()), ...position },
      };
    };

    for await (const lines of readLines(file, offset, file.size)) {
      for (const { text, end, complete } of lines) {
        const line = text?.trim();
        const entry = line ? attempt(format.parse, line) : undefined;
        if (!line || entry === undefined) {
          if (line !== '') chunk.skipped[complete ? 'damaged' : 'unfinished']++;
          if (complete) offset = end;
          continue;
        }
        if ((await translator.changesSession?.(entry)) && chunk.events.length > 0) yield await finishChunk();
        const { events = [], withdrawn = [], isUnknown } = await translator.translate(entry, line);
        chunk.events.push(...events);
        chunk.withdrawn.push(...withdrawn);
        if (isUnknown) chunk.skipped.unknown++;
        offset = end;
      }
      if (offset - chunk.start >= CHUNK_BYTES) yield await finishChunk();
    }
    if (offset > chunk.start || chunk.skipped.unfinished > 0) yield await finishChunk();
  } finally {
    await file.close();
  }
}

function attempt<Entry>(parse: (line: string) => Entry, line: string): Entry | undefined {
  try {
    return parse(line);
  } catch {
    return undefined;
  }
}

function emptyChunk(start: number) {
  return { start, events: [] as Event[], withdrawn: [] as string[], skipped: { ...NONE_SKIPPED } };
}

async function checkBefore(file: ReadableFile, offset: number): Promise<string> {
  const buffer = Buffer.alloc(Math.min(offset, 512));
  const { bytesRead } = await file.read(buffer, 0, buffer.length, offset - buffer.length);
  return hash('sha256', buffer.subarray(0, bytesRead)).slice(0, 16);
}
