import { eventKey, POSITIONS, sessionsIn, type Tables } from '@carryon/backend-sql';
import type { PostingFilter } from '@carryon/core';
import { type Kysely, sql } from 'kysely';
import { local } from './tables.ts';
import { listOf } from './terms.ts';

/** Up to this many events, comparing every vector takes a few milliseconds. */
const FEW_EVENTS = 5000;
/** How many vectors are compared in full, for each that is asked for. */
const SURPLUS = 8;
const SAMPLE = 500;
const POSITION_BYTES = 3;

/** For each of a session's vectors its position, and then a bit for each dimension: whether it is above the centre's. */
interface Sketch {
  stamp: string;
  records: Buffer;
}

export const bytesOf = (vector: Float32Array) => Buffer.from(vector.buffer, vector.byteOffset, vector.byteLength);
/** A copy, since a buffer need not start on a boundary of four bytes. */
export const vectorOf = (bytes: Buffer) => new Float32Array(new Uint8Array(bytes).buffer);

/**
 * A copy of the vectors in memory, at a thirty-second of their size, which tells roughly which are near a query. Only
 * those then have to be read from the file. Each search brings it up to date, whichever process has written.
 */
export class Sketches {
  #searches = 0;
  #made: { model: string; centre: Float32Array; bySession: Map<number, Sketch> } | undefined;

  constructor(private readonly db: Kysely<Tables>) {}

  /** The keys of the vectors among which the nearest very likely are. Undefined if all should be compared. */
  async shortlist(model: string, query: Float32Array, filter: PostingFilter): Promise<number[] | undefined> {
    // Making them costs more than comparing all once, and most processes search once.
    if (this.#searches++ === 0) return undefined;
    if (filter.all?.length || filter.since || filter.until || query.length % 8 !== 0) return undefined;
    const sessions = await this.#sessions(filter);
    if (sessions.reduce((sum, [, embedded]) => sum + embedded, 0) <= FEW_EVENTS) return undefined;

    if (this.#made?.model !== model || this.#made.centre.length !== query.length)
      this.#made = { model, centre: await this.#centre(query.length), bySession: new Map() };
    const { centre, bySession } = this.#made;
    const stamps = new Map(sessions.map(([key, ...state]) => [key, state.join()]));
    const stale = [...stamps].filter(([key, stamp]) => bySession.get(key)?.stamp !== stamp).map(([key]) => key);
    for (const { session, records } of stale.length > 0 ? await this.#read(stale, centre) : [])
      bySession.set(session, { stamp: stamps.get(session) ?? '', records });

    const best = new Best(filter.limit * SURPLUS);
    const worth = worthOfBytes(query, centre);
    for (const session of stamps.keys()) offerAll(best, session, bySession.get(session)?.records, worth);
    return best.keys();
  }

  async #sessions(filter: PostingFilter): Promise<[key: number, embedded: number, revision: number, id: string][]> {
    let query = sessionsIn(this.db, filter).where('embedded', '>', 0);
    if (filter.sessions) query = query.where(sql<boolean>`key in ${listOf(filter.sessions)}`);
    const all = sql<string>`json_group_array(json_array(key, embedded, revision, id))`;
    return JSON.parse((await query.select(all.as('json')).executeTakeFirstOrThrow()).json);
  }

  /** Some models put all vectors in a narrow cone, where the signs alone would say little. */
  async #centre(dimensions: number): Promise<Float32Array> {
    const rows = await local(this.db)
      .selectFrom('vectors')
      .select('vector')
      .orderBy('key', 'desc')
      .limit(SAMPLE)
      .execute();
    const sample = rows.map(({ vector }) => unit(vectorOf(vector)));
    const meanAt = (index: number) => sample.reduce((sum, each) => sum + (each[index] ?? 0) / sample.length, 0);
    return Float32Array.from({ length: dimensions }, (_, index) => meanAt(index));
  }

  async #read(sessions: number[], centre: Float32Array) {
    const size = sql.lit(POSITIONS);
    const { rows } = await sql<{ session: number; records: Buffer }>`select value as session, (
        select unhex(coalesce(group_concat(
          printf('%06x', key % ${size}) || hex(vec_quantize_binary(vec_sub(vec_normalize(vector), ${bytesOf(centre)}))),
          ''), ''))
        from vectors where key >= value * ${size} and key < (value + 1) * ${size}) as records
      from json_each(${JSON.stringify(sessions)})`.execute(this.db);
    return rows;
  }
}

function unit(vector: Float32Array): Float32Array {
  const length = Math.hypot(...vector) || 1;
  return vector.map((value) => value / length);
}

/** What each value of each byte of a record adds to its nearness, so that eight dimensions cost one look-up. */
function worthOfBytes(query: Float32Array, centre: Float32Array): Float32Array {
  const direction = unit(query).map((value, index) => value - (centre[index] ?? 0));
  const worth = new Float32Array((query.length / 8) * 256);
  for (let index = 0; index < worth.length; index++) {
    const lowestBit = index & -index & 255;
    const dimension = (index >> 8) * 8 + 31 - Math.clz32(lowestBit);
    if (lowestBit) worth[index] = (worth[index - lowestBit] ?? 0) + (direction[dimension] ?? 0);
  }
  return worth;
}

function offerAll(best: Best, session: number, records: Buffer | undefined, worth: Float32Array): void {
  const bytes = worth.length >> 8;
  for (let start = POSITION_BYTES; records && start < records.length; start += POSITION_BYTES + bytes) {
    let score = 0;
    for (let byte = 0; byte < bytes; byte++) score += worth[(byte << 8) | (records[start + byte] ?? 0)] ?? 0;
    if (score > best.least)
      best.add(eventKey(session, records.readUIntBE(start - POSITION_BYTES, POSITION_BYTES)), score);
  }
}

/** Keeps the keys with the highest scores. */
class Best {
  /** What a score has to beat. */
  least = Number.NEGATIVE_INFINITY;
  #kept: { key: number; score: number }[] = [];

  constructor(private readonly count: number) {}

  add(key: number, score: number): void {
    if (this.#kept.push({ key, score }) === this.count * 2) this.#trim();
  }

  keys(): number[] {
    this.#trim();
    return this.#kept.map(({ key }) => key);
  }

  #trim(): void {
    this.#kept = this.#kept.sort((a, b) => b.score - a.score).slice(0, this.count);
    this.least = this.#kept.at(-1)?.score ?? this.least;
  }
}
