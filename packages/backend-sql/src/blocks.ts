import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { CarryonError, type Event, type StoredEvent } from '@carryon/core';
import type { Kysely } from 'kysely';
import { addressOf } from './keys.ts';
import type { Tables } from './tables.ts';

/** Bytes of JSON after which a block is full. Larger blocks compress better, and cost more to read one event from. */
const BLOCK_LENGTH = 32_000;

export function compress(text: string | Buffer): Buffer {
  return brotliCompressSync(text, {
    chunkSize: 1 << 16,
    params: { [constants.BROTLI_PARAM_QUALITY]: 2, [constants.BROTLI_PARAM_LGWIN]: 18 },
  });
}

export function decompress(data: Buffer): Buffer {
  try {
    return brotliDecompressSync(data, { chunkSize: 1 << 16 });
  } catch (cause) {
    const remedy = 'Run `carryon doctor --fix` to set it aside and recover from it.';
    throw new CarryonError('store-damaged', 'The store is damaged: a record cannot be unpacked.', remedy, { cause });
  }
}

/** Consecutive events of one session, as a line of JSON each. Its key is its first event's. */
export interface Block {
  key: number;
  /** Each ends in a newline. They stay bytes, since a search decodes one of them. */
  lines: Buffer[];
}

/** The id is in the events table, and would not compress. */
export function lineOf(event: Event & Partial<Pick<StoredEvent, 'sessionId' | 'position'>>): Buffer {
  const { id: _id, sessionId: _sessionId, position: _position, ...kept } = event;
  return Buffer.from(`${JSON.stringify(kept)}\n`);
}

function linesIn(bytes: Buffer): Buffer[] {
  const lines: Buffer[] = [];
  for (let start = 0; start < bytes.length; ) {
    const end = bytes.indexOf('\n', start) + 1 || bytes.length;
    lines.push(bytes.subarray(start, end));
    start = end;
  }
  return lines;
}

export function toBlock(row: { key: number; data: Buffer } | undefined): Block | undefined {
  return row && { key: row.key, lines: linesIn(decompress(row.data)) };
}

export function holds(block: Block | undefined, key: number): block is Block {
  return block !== undefined && key >= block.key && key < block.key + block.lines.length;
}

/** The block that holds the event with this key; undefined if another process has just removed it. */
export async function readBlock(db: Kysely<Tables>, key: number): Promise<Block | undefined> {
  const row = await db
    .selectFrom('blocks')
    .select(['key', 'data'])
    .where('key', '<=', key)
    .orderBy('key', 'desc')
    .limit(1)
    .executeTakeFirst();
  const block = toBlock(row);
  return holds(block, key) ? block : undefined;
}

export async function writeBlock(db: Kysely<Tables>, { key, lines }: Block): Promise<void> {
  await db
    .insertInto('blocks')
    .values({ key, data: compress(Buffer.concat(lines)) })
    .onConflict((conflict) => conflict.column('key').doUpdateSet(({ ref }) => ({ data: ref('excluded.data') })))
    .execute();
}

/** Stores events from the key `first` on, filling the last block so that a live session compresses as well as a backfilled one. */
export async function appendToBlocks(db: Kysely<Tables>, first: number, events: Event[]): Promise<void> {
  const last = addressOf(first).position > 1 ? await readBlock(db, first - 1) : undefined;
  let length = last?.lines.reduce((sum, line) => sum + line.length, 0) ?? 0;
  let block: Block = last && length < BLOCK_LENGTH ? last : { key: first, lines: [] };
  if (block !== last) length = 0;
  for (const line of events.map(lineOf)) {
    block.lines.push(line);
    length += line.length;
    if (length < BLOCK_LENGTH) continue;
    await writeBlock(db, block);
    block = { key: block.key + block.lines.length, lines: [] };
    length = 0;
  }
  if (block.lines.length > 0) await writeBlock(db, block);
}
