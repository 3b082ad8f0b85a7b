import { hash } from 'node:crypto';
import { open, readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { type Chunk, NONE_SKIPPED, type ReadableFile, readLines, steady, type TranscriptReader } from '@carryon/core';
import { claudeConfigDir } from '../config-dir.ts';
import { isOwnLine, type Parsed, parseLine } from './records.ts';
import { Repeats } from './repeats.ts';
import { isWarmUpAnswer, newThread, type Thread, translate } from './translate.ts';

/** Bytes of transcript to a chunk, and so to a transaction: it bounds memory, and how long other writers wait. */
const CHUNK_BYTES = 4 << 20;
const LINES_SAMPLED = 50;
/** Raised whenever the same records give better events, so that stored sessions are read again. */
const EDITION = 2;

interface Cursor {
  version: 1;
  /** The {@link EDITION} that first read the file. */
  edition?: number;
  offset: number;
  /** Of the bytes just before `offset`. If they differ, this is no longer the file that was read. */
  check: string;
  thread: Thread;
}

/** Reads Claude Code's transcripts, from version 1.0 on. */
export function claudeReader(env: NodeJS.ProcessEnv = process.env): TranscriptReader {
  return {
    harness: 'claude',
    folders: () => [join(claudeConfigDir(env), 'projects')],
    recognises,
    companions,
    read,
    isOutdated: (cursor) => ((cursor as Cursor | undefined)?.edition ?? 1) < EDITION,
  };
}

async function recognises(path: string): Promise<boolean> {
  const file = await open(path);
  try {
    let seen = 0;
    for await (const lines of readLines(file, 0, (await file.stat()).size)) {
      for (const { text = '' } of lines) {
        if (isOwnLine(text.trim())) return true;
        if (++seen > LINES_SAMPLED) return false;
      }
    }
    return false;
  } finally {
    await file.close();
  }
}

async function companions(path: string): Promise<string[]> {
  const folder = join(path.replace(/\.jsonl$/, ''), 'subagents');
  const names = await readdir(folder, { recursive: true }).catch(() => []);
  return names.filter((name) => name.endsWith('.jsonl')).map((name) => join(folder, name));
}

async function checkBefore(file: ReadableFile, offset: number): Promise<string> {
  const buffer = Buffer.alloc(Math.min(offset, 512));
  const { bytesRead } = await file.read(buffer, 0, buffer.length, offset - buffer.length);
  return hash('sha256', buffer.subarray(0, bytesRead)).slice(0, 16);
}

async function* read(path: string, saved: unknown): AsyncGenerator<Chunk> {
  const handle = await open(path);
  const file = steady(handle);
  try {
    const { size, mtime } = await handle.stat();
    const cursor = saved as Cursor | undefined;
    const resumed = cursor?.version === 1 && cursor.check === (await checkBefore(file, cursor.offset));
    let thread = resumed
      ? { ...newThread('', ''), ...structuredClone(cursor.thread) }
      : newThread(basename(path, '.jsonl'), mtime.toISOString());
    let offset = resumed ? cursor.offset : 0;
    let chunk = emptyChunk(offset);
    const repeats = new Repeats(file, offset);

    const finishChunk = async (): Promise<Chunk> => {
      const { events, withdrawn, skipped } = chunk;
      chunk = emptyChunk(offset);
      const next: Cursor = {
        version: 1,
        edition: cursor ? cursor.edition : EDITION,
        offset,
        check: await checkBefore(file, offset),
        thread: structuredClone(thread),
      };
      return {
        session: next.thread.session,
        events,
        ...(withdrawn.length > 0 && { withdrawn }),
        skipped,
        bytesRead: offset,
        cursor: next,
      };
    };

    for await (const lines of readLines(file, offset, size)) {
      for (const { text, end, complete } of lines) {
        const line = text?.trim();
        const record: Parsed = line === undefined ? 'damaged' : line ? parseLine(line) : 'bookkeeping';
        if (record === 'damaged' && !complete) {
          chunk.skipped.unfinished++;
          break;
        }
        if (record === 'damaged' || record === 'unknown') chunk.skipped[record]++;
        else if (record !== 'bookkeeping' && !(await repeats.has(record, thread))) {
          // Early versions began a resumed session's file with the records of the session before it.
          if (record.sessionId && record.sessionId !== thread.session.id) {
            if (chunk.events.length > 0) yield await finishChunk();
            thread = newThread(record.sessionId, thread.at);
          }
          const events = translate(record, line ?? '', thread);
          if (isWarmUpAnswer(record, events)) chunk.withdrawn.push(...events.map(({ id }) => id));
          else chunk.events.push(...events);
        }
        offset = end;
      }
      if (offset - chunk.start >= CHUNK_BYTES) yield await finishChunk();
    }
    if (offset > chunk.start || chunk.skipped.unfinished > 0) yield await finishChunk();
  } finally {
    await handle.close();
  }
}

function emptyChunk(start: number): Pick<Chunk, 'events' | 'skipped'> & { start: number; withdrawn: string[] } {
  return { start, events: [], withdrawn: [], skipped: { ...NONE_SKIPPED } };
}
