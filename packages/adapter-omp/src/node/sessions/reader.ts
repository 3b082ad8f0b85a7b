import { hash } from 'node:crypto';
import { type FileHandle, open } from 'node:fs/promises';
import {
  type Chunk,
  type Line,
  NONE_SKIPPED,
  type ReadableFile,
  readLines,
  steady,
  type TranscriptReader,
} from '@carryon/core';
import { sessionFolders } from '../folders.ts';
import { isKnown, parseEntry } from './entries.ts';
import { entriesIn, idInName, isAdvisor, subagentFiles, subagentOf, withSpilledOutput } from './folder.ts';
import { type Position, Tree } from './tree.ts';

/** Bytes of a file to a chunk, and so to a transaction: it bounds memory, and how long other writers wait. */
const CHUNK_BYTES = 4 << 20;
const LINES_SAMPLED = 50;
/** Raised whenever the same entries give better events, so that stored sessions are read again. */
const EDITION = 2;

interface Cursor {
  version: 1;
  /** The {@link EDITION} that first read the file. */
  edition?: number;
  offset: number;
  /** Of the bytes just before `offset`. If they differ, omp has rewritten the file. */
  check: string;
  position: Position;
  /** Entries up to this time were read in pi's first format. omp gives them ids when it opens such a file. */
  readWithoutIds?: string;
}

/** Reads the sessions of omp, and of pi, which it grew from. */
export function ompReader(env: NodeJS.ProcessEnv = process.env): TranscriptReader {
  return {
    harness: 'omp',
    folders: () => sessionFolders(env),
    recognises,
    companions: subagentFiles,
    read,
    isOutdated,
  };
}

/** Entries that were read before omp gave them ids would come again under those, so such a file is left as it is. */
function isOutdated(saved: unknown): boolean {
  const { edition = 1, readWithoutIds } = (saved ?? {}) as Partial<Cursor>;
  return edition < EDITION && readWithoutIds === undefined;
}

async function recognises(path: string): Promise<boolean> {
  let seen = 0;
  for await (const entry of entriesIn(path, () => true)) {
    // Other tools' logs have sessions and messages too, but not with these fields.
    const isOwn = entry?.type === 'session' ? entry.id && entry.cwd !== undefined : entry?.type === 'message';
    if (isOwn && entry?.timestamp) return true;
    if (++seen > LINES_SAMPLED) break;
  }
  return false;
}

async function* read(path: string, saved: unknown): AsyncGenerator<Chunk> {
  if (isAdvisor(path)) return;
  const file = await open(path);
  try {
    const cursor = (saved as Cursor | undefined)?.version === 1 ? (saved as Cursor) : undefined;
    yield* new Reading(path, file, cursor).chunks();
  } finally {
    await file.close();
  }
}

/** One pass over what is new in a file. */
class Reading {
  readonly #file: ReadableFile;
  #offset = 0;
  #chunkStart = 0;
  #events: Chunk['events'] = [];
  #skipped = { ...NONE_SKIPPED };
  #readWithoutIds: string | undefined;

  constructor(
    private readonly path: string,
    private readonly handle: FileHandle,
    private readonly cursor: Cursor | undefined,
  ) {
    this.#file = steady(handle);
    this.#readWithoutIds = cursor?.readWithoutIds;
  }

  async *chunks(): AsyncGenerator<Chunk> {
    const { cursor, handle } = this;
    const isResumed = cursor !== undefined && cursor.check === (await this.#checkBefore(cursor.offset));
    let tree = isResumed ? new Tree(structuredClone(cursor.position)) : await this.#treeUpTo(0);
    let isWhole = !isResumed;
    const alreadyRead = (!isResumed && cursor?.readWithoutIds) || '';
    const alreadyCounted = (!isResumed && cursor?.position.at) || '';
    this.#offset = this.#chunkStart = isResumed ? cursor.offset : 0;

    for await (const lines of readLines(this.#file, this.#offset, (await handle.stat()).size)) {
      for (const line of lines) {
        const text = line.text?.trim() ?? '';
        const entry = parseEntry(text);
        if (!entry) {
          this.#skip(line);
          continue;
        }
        // The cursor holds only the leaf, so going back to an earlier entry costs one pass over the file.
        if (!isWhole && !tree.canPlace(entry)) [tree, isWhole] = [await this.#treeUpTo(this.#offset), true];
        if (tree.changesSession(entry) && this.#events.length > 0) yield await this.#finishChunk(tree);
        const events = tree.add(entry, text);
        const { at } = tree.position;
        if (!isKnown(entry) && at > alreadyCounted) this.#skipped.unknown++;
        if (!entry.id && events.length > 0 && at > (this.#readWithoutIds ?? '')) this.#readWithoutIds = at;
        if (!entry.id || at > alreadyRead)
          for (const event of events) this.#events.push(await withSpilledOutput(event, this.path));
        this.#offset = line.end;
      }
      if (this.#offset - this.#chunkStart >= CHUNK_BYTES) yield await this.#finishChunk(tree);
    }
    if (this.#offset > this.#chunkStart || this.#skipped.unfinished > 0) yield await this.#finishChunk(tree);
  }

  #skip({ text, end, complete }: Line): void {
    if (text?.trim() !== '') this.#skipped[complete ? 'damaged' : 'unfinished']++;
    if (complete) this.#offset = end;
  }

  async #treeUpTo(offset: number): Promise<Tree> {
    const { path, handle } = this;
    const at = (await handle.stat()).mtime.toISOString();
    const tree = new Tree({
      ompId: idInName(path),
      agent: await subagentOf(path),
      at,
      leaf: { last: null },
      calls: [],
    });
    for await (const lines of readLines(this.#file, 0, offset)) {
      for (const { text = '' } of lines) {
        const entry = parseEntry(text);
        if (entry) tree.add(entry, text.trim());
      }
    }
    return tree;
  }

  async #finishChunk({ session, position }: Tree): Promise<Chunk> {
    const offset = this.#offset;
    const events = this.#events;
    const skipped = this.#skipped;
    [this.#chunkStart, this.#events, this.#skipped] = [offset, [], { ...NONE_SKIPPED }];
    const cursor: Cursor = {
      version: 1,
      edition: this.cursor ? this.cursor.edition : EDITION,
      offset,
      check: await this.#checkBefore(offset),
      position: structuredClone(position),
      readWithoutIds: this.#readWithoutIds,
    };
    return { session: { id: session, cwd: position.cwd }, events, skipped, bytesRead: offset, cursor };
  }

  async #checkBefore(offset: number): Promise<string> {
    const buffer = Buffer.alloc(Math.min(offset, 512));
    const { bytesRead } = await this.#file.read(buffer, 0, buffer.length, offset - buffer.length);
    return hash('sha256', buffer.subarray(0, bytesRead)).slice(0, 16);
  }
}
