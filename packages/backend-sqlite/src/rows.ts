import { decompress, toBlock } from '@carryon/backend-sql';
import type { Event } from '@carryon/core';

/** A row of a store that may be damaged, so nothing is known of its values. */
export type Row = Record<string, unknown>;

/** Whether the JSON that a row holds, packed or not, can be read. */
export function isSound({ body, cursor, data }: Row): boolean {
  try {
    JSON.parse(String(Buffer.isBuffer(data) ? decompress(data) : (body ?? cursor ?? data ?? 'null')));
    return true;
  } catch {
    return false;
  }
}

/** The events in a row of `blocks`, or none if any cannot be read. */
export function eventsIn({ key, data }: Row): Pick<Event, 'kind' | 'at'>[] {
  try {
    const lines = toBlock({ key: Number(key), data: data as Buffer })?.lines ?? [];
    const events = lines.map((line) => JSON.parse(line.toString())).map(({ kind, at }) => ({ kind, at }));
    return events.every(({ kind, at }) => typeof kind === 'string' && Number.isFinite(Date.parse(at))) ? events : [];
  } catch {
    return [];
  }
}
