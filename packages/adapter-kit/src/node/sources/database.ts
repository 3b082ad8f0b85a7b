import { stat } from 'node:fs/promises';
import { type Chunk, type Event, NONE_SKIPPED, type SessionFacts, type TranscriptReader } from '@carryon/core';
import { stableId } from './ids.ts';

const CHUNK_EVENTS = 1000;
/** Writers do not commit in the order of their timestamps, so sessions this close to the latest are looked at again. */
const OVERLAP_MS = 60_000;
/** Beyond those, the cursor remembers this many sessions. An older one that changes is given whole. */
const SESSIONS_KEPT = 50;

/** What is particular to sessions that change in place: rows of a database, or a document that is saved whole. */
export interface DatabaseFormat {
  harness: string;
  folders(): string[];
  /** How the files' names end, such as `.db`. */
  suffixes: string[];
  /** Where an ending such as `.json` would say too little. */
  pick?: TranscriptReader['pick'];
  recognises(path: string): Promise<boolean>;
  /** It must not write to the file, which the harness may be using. */
  open(path: string): SessionDatabase | Promise<SessionDatabase>;
}

export interface SessionDatabase {
  /** The sessions that last changed at or after a time, in milliseconds since 1970. */
  changedSince(time: number): { id: string; changedAt: number }[];
  /**
   * All of a session's events as it stands, in order. What is stored is never revised, so leave out an event that may
   * still change, such as the result of a tool that is running. `skipped` counts the records that gave none.
   */
  read(id: string): { session: SessionFacts; events: Event[]; skipped?: { damaged: number; unknown: number } };
  close(): void;
}

/** A session as it was when it was last read. */
interface Seen {
  id: string;
  changedAt: number;
  count: number;
  /** Of the ids of its `count` events. */
  digest: string;
  last?: Pick<Event, 'id' | 'at'>;
  damaged: number;
  unknown: number;
}

/** A reader that gives only what is new, in whichever sessions have changed, and a `rewind` where some was undone. */
export function databaseSource({ open, ...format }: DatabaseFormat): TranscriptReader {
  return {
    ...format,
    holdsManySessions: true,
    companions: async () => [],
    async *read(path, cursor) {
      const { size } = await stat(path);
      const database = await open(path);
      try {
        for (const chunk of chunksOf(database, (cursor as Seen[] | undefined) ?? []))
          yield { ...chunk, bytesRead: size };
      } finally {
        database.close();
      }
    },
  };
}

/** The cursor lists the sessions that changed last, the latest at the end. */
function* chunksOf(database: SessionDatabase, saved: Seen[]): Generator<Omit<Chunk, 'bytesRead'>> {
  let cursor = saved;
  const changed = database.changedSince(overlapStart(saved)).toSorted((a, b) => a.changedAt - b.changedAt);
  for (const { id, changedAt } of changed) {
    const before = saved.find((seen) => seen.id === id);
    const { session, events, skipped: { damaged, unknown } = NONE_SKIPPED } = database.read(id);
    const fresh = before ? eventsSince(before, events) : events;
    const skipped = {
      damaged: Math.max(damaged - (before?.damaged ?? 0), 0),
      unknown: Math.max(unknown - (before?.unknown ?? 0), 0),
      unfinished: 0,
    };
    if (fresh.length + skipped.damaged + skipped.unknown === 0) continue;

    while (fresh.length > CHUNK_EVENTS)
      yield { session, events: fresh.splice(0, CHUNK_EVENTS), skipped: NONE_SKIPPED, cursor };
    const [last] = events.slice(-1).map(({ id, at }) => ({ id, at }));
    cursor = remembering(cursor, {
      id,
      changedAt,
      count: events.length,
      digest: digestOf(events),
      last,
      damaged,
      unknown,
    });
    yield { session, events: fresh, skipped, cursor };
  }
}

function eventsSince({ id, count, digest, last }: Seen, events: Event[]): Event[] {
  if (digestOf(events.slice(0, count)) === digest) return events.slice(count);
  // Something came in between. The archive keeps each id once.
  if (!last || events.some((event) => event.id === last.id)) return events;
  const kept = events.findLastIndex(({ at }) => at <= last.at) + 1;
  const to = events[kept - 1]?.id ?? null;
  return events.toSpliced(kept, 0, { id: stableId(id, last.id, 'rewind'), at: last.at, kind: 'rewind', to });
}

function remembering(cursor: Seen[], latest: Seen): Seen[] {
  const all = [...cursor.filter(({ id }) => id !== latest.id), latest].sort((a, b) => a.changedAt - b.changedAt);
  const start = overlapStart(all);
  return all.filter(({ changedAt }, index) => changedAt >= start || index >= all.length - SESSIONS_KEPT);
}

/** A time in the future, from a wrong clock, would otherwise hide every change until then. */
const overlapStart = (cursor: Seen[]) => Math.min(cursor.at(-1)?.changedAt ?? 0, Date.now()) - OVERLAP_MS;
const digestOf = (events: Event[]) => stableId(events.map(({ id }) => id).join());
