import { toBlock } from './blocks.ts';

/** The cache starts again after this many bytes of events, and after this long, so that an idle process holds none. */
const MOST_BYTES = 3_000_000;
const KEPT_MS = 2000;

const recent = new Map<number, { data: Buffer; lines: readonly Buffer[] }>();
let bytesKept = 0;

function forget(): void {
  recent.clear();
  bytesKept = 0;
}

/**
 * A block's lines. A search comes back to the same blocks for its hits' neighbours, so the latest are kept. They are
 * known by their stored bytes, and so none can be stale, or another store's.
 */
export function linesOf(row: { key: number; data: Buffer }): readonly Buffer[] {
  const known = recent.get(row.key);
  if (known?.data.equals(row.data)) return known.lines;
  if (recent.size === 0) setTimeout(forget, KEPT_MS).unref();
  if (bytesKept > MOST_BYTES) forget();
  const lines = toBlock(row)?.lines ?? [];
  recent.set(row.key, { data: row.data, lines });
  for (const { length } of lines) bytesKept += length;
  return lines;
}
