import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import type { Event, StoredEvent } from '@carryon/core';
import type { Kysely } from 'kysely';
import type { Tables } from './tables.ts';

/** Characters of JSON after which a block is full. Larger blocks compress better, and cost more to read one event from. */
const BLOCK_LENGTH = 64_000;
const ROWS_PER_INSERT = 2000;

export function compress(text: string): Buffer {
  return brotliCompressSync(text, {
    params: { [constants.BROTLI_PARAM_QUALITY]: 2, [constants.BROTLI_PARAM_LGWIN]: 18 },
  });
}

export function decompress(data: Buffer): string {
  return brotliDecompressSync(data).toString();
}

interface OpenBlock {
  key?: number;
  /** JSON Lines: an event's slot is its line number. */
  text: string;
  count: number;
  added: Event[];
}

/** Adds events to the end of a session, first filling its last block so that a live session compresses as well as a backfilled one. */
export async function writeEvents(db: Kysely<Tables>, session: number, events: Event[]): Promise<void> {
  const last = await db
    .selectFrom('blocks')
    .selectAll()
    .where('session', '=', session)
    .orderBy('key', 'desc')
    .limit(1)
    .executeTakeFirst();
  const blocks: OpenBlock[] = [];
  if (last && last.length < BLOCK_LENGTH)
    blocks.push({ key: last.key, text: decompress(last.data), count: last.count, added: [] });
  for (const event of events) {
    let block = blocks.at(-1);
    if (!block || block.text.length >= BLOCK_LENGTH) {
      block = { text: '', count: 0, added: [] };
      blocks.push(block);
    }
    // The id is in the events table, and would not compress.
    block.text += `${JSON.stringify({ ...event, id: undefined })}\n`;
    block.added.push(event);
  }

  const rows = [];
  for (const { key, text, count, added } of blocks) {
    const content = { count: count + added.length, length: text.length, data: compress(text) };
    const { key: block } = await db
      .insertInto('blocks')
      .values({ key, session, ...content })
      .onConflict((conflict) => conflict.column('key').doUpdateSet(content))
      .returning('key')
      .executeTakeFirstOrThrow();
    rows.push(...added.map(({ id, kind }, index) => ({ id, session, kind, block, slot: count + index })));
  }
  for (const part of inParts(rows)) await db.insertInto('events').values(part).execute();
}

/** Splits a list so that no statement passes SQLite's limit on parameters. */
export function* inParts<T>(list: T[]): Generator<T[]> {
  for (let start = 0; start < list.length; start += ROWS_PER_INSERT) yield list.slice(start, start + ROWS_PER_INSERT);
}

/** The events that `rows` point to, in the same order. */
export async function readEvents(
  db: Kysely<Tables>,
  rows: { id: string; position: number; sessionId: string; block: number; slot: number }[],
): Promise<StoredEvent[]> {
  const events: StoredEvent[] = [];
  let open: { key: number; lines: string[] } | undefined;
  for (const { id, block, slot, ...place } of rows) {
    if (open?.key !== block) {
      const { data } = await db.selectFrom('blocks').select('data').where('key', '=', block).executeTakeFirstOrThrow();
      open = { key: block, lines: decompress(data).split('\n') };
    }
    events.push({ id, ...JSON.parse(open.lines[slot] ?? ''), ...place });
  }
  return events;
}
