import type { PlacedEntry } from '@carryon/backend-sql';
import { sql } from 'kysely';
import type { Database } from './driver.ts';
import { among } from './lists.ts';
import type { Rows } from './scope.ts';

/*
 * The term index is a plain table, because a policy keeps PostgreSQL from using a full-text index: its operators are not
 * leakproof. A row for each posting would cost many times the rest of ingest. So a session's entries are cut into
 * chunks, a chunk's terms are dealt into buckets, and a row holds one bucket of one chunk:
 *
 *   { "term": "<offset><tag><offset><tag>…" }    two hexadecimal digits each, in no set order
 *
 * Storing a chunk writes at most BUCKETS rows, and looking up a term reads one row for each chunk. All of this is part
 * of the stored format.
 */
const BUCKETS = 64;
const CHUNK = 256;
export const POSTING_LENGTH = 4;

/** The handoff, at position 0, is often replaced, and has chunk 0 to itself. */
const chunkOf = (position: number) => Math.ceil(position / CHUNK);
const offsetOf = (position: number) => (position + CHUNK - 1) % CHUNK;

export function postingAt(list: string, index: number, chunk: number) {
  const code = Number.parseInt(list.slice(index, index + POSTING_LENGTH), 16);
  return { position: (chunk - 1) * CHUNK + 1 + (code >> 8), tag: code & 0xff };
}

/** FNV-1a. A final `_N` is left out, since a search asks for all such forms of a word together. */
export function bucketOf(term: string): number {
  const end = term.length - (term.at(-2) === '_' ? 2 : 0);
  let hash = 0x811c9dc5;
  for (let index = 0; index < end; index++) hash = Math.imul(hash ^ term.charCodeAt(index), 0x01000193);
  return (hash >>> 16) % BUCKETS;
}

/** `Connection.addEntries`. */
export async function addEntries(db: Database, { tenant, owner }: Rows, session: number, entries: PlacedEntry[]) {
  const chunks = new Map<number, Map<string, string>>();
  for (const [position, { terms, tag }] of entries) {
    const lists = chunks.get(chunkOf(position)) ?? new Map<string, string>();
    chunks.set(chunkOf(position), lists);
    const posting = ((offsetOf(position) << 8) | tag).toString(16).padStart(POSTING_LENGTH, '0');
    for (const term of terms) lists.set(term, (lists.get(term) ?? '') + posting);
  }

  // The JSON is put together by hand, as objects with thousands of keys are slow. A term holds nothing to escape.
  const rows: string[] = [];
  for (const [chunk, lists] of chunks) {
    const buckets = Array.from({ length: BUCKETS }, (): string[] => []);
    for (const [term, list] of lists) buckets[bucketOf(term)]?.push(`"${term}":"${list}"`);
    for (const [bucket, pairs] of buckets.entries()) if (pairs.length > 0) rows.push(`[${bucket},${chunk},{${pairs}}]`);
  }
  if (rows.length === 0) return;
  await sql`insert into carryon.terms (tenant, owner, session, bucket, chunk, postings)
    select ${tenant}, ${owner}, ${session}, (row -> 0)::integer, (row -> 1)::integer, row -> 2
    from jsonb_array_elements(${`[${rows}]`}) as row
    on conflict on constraint terms_pkey do update set postings = terms.postings || (
      select jsonb_object_agg(key, coalesce(terms.postings ->> key, '') || value) from jsonb_each_text(excluded.postings))`.execute(
    db,
  );
}

export const ALL_BUCKETS = Array.from({ length: BUCKETS }, (_, bucket) => bucket);

/** `Connection.removeEntries`. A chunk is taken out whole, and what is to stay of it is added again. */
export async function removeEntries(db: Database, rows: Rows, session: number, positions?: number[]): Promise<void> {
  const removal = db.deleteFrom('terms').where(among('bucket', ALL_BUCKETS)).where('session', '=', session);
  if (!positions) return void (await removal.execute());

  const removed = new Set(positions);
  const kept = new Map<number, PlacedEntry[1]>();
  const chunks = among('chunk', positions.map(chunkOf));
  for (const { chunk, postings } of await removal.where(chunks).returning(['chunk', 'postings']).execute()) {
    for (const [term, list] of Object.entries(postings)) {
      for (let index = 0; index < list.length; index += POSTING_LENGTH) {
        const { position, tag } = postingAt(list, index, chunk);
        if (removed.has(position)) continue;
        const entry = kept.get(position) ?? { terms: [], tag, length: 0 };
        entry.terms.push(term);
        kept.set(position, entry);
      }
    }
  }
  await addEntries(db, rows, session, [...kept]);
}
