import { eventKey, keysOf, sessionsIn } from '@carryon/backend-sql';
import type { Address, Posting, PostingFilter, Scope, SessionStatistics, TermIndex } from '@carryon/core';
import DataLoader from 'dataloader';
import { sql } from 'kysely';
import type { Database } from './driver.ts';
import { among } from './lists.ts';
import { shared } from './schema/tables.ts';
import { ALL_BUCKETS, bucketOf, POSTING_LENGTH, postingAt } from './terms.ts';

/** How many sessions are read first. Each further page is twice the last, and leaves out the terms that have enough. */
const FIRST_PAGE = 128;
const SESSIONS_SPELT_FROM = 500;

/** What one chunk of a session holds of the terms that were asked for. */
interface Chunk {
  session: number;
  chunk: number;
  lists: Map<string, string>;
}

/** Reads the term index. The terms that a search asks for together go to the server in one query. */
export class Postings implements TermIndex {
  readonly #waiting = new Map<string, DataLoader<string, Posting[]>>();

  constructor(private readonly db: Database) {}

  statistics(scope: Scope): Promise<SessionStatistics[]> {
    return sessionsIn(shared(this.db), scope)
      .select(['key', 'id', 'events', 'length', 'started_at as startedAt', 'updated_at as updatedAt'])
      .orderBy('key')
      .execute();
  }

  postings(term: string, filter: PostingFilter): Promise<Posting[]> {
    const key = JSON.stringify(filter);
    const read = (terms: readonly string[]) => {
      this.#waiting.delete(key);
      return this.#read(terms, filter);
    };
    const loader = this.#waiting.get(key) ?? new DataLoader(read, { cache: false });
    this.#waiting.set(key, loader);
    return loader.load(term);
  }

  /** Terms are dealt into buckets by their hashes, so all of a session's have to be read. Only the latest sessions are. */
  async findTerms(terms: string[], prefix: string, filter: PostingFilter): Promise<string[]> {
    const sessions = (await this.sessionsFor(filter)).slice(0, SESSIONS_SPELT_FROM);
    const rows = await this.db
      .selectFrom(['terms', sql`jsonb_object_keys(postings)`.as('term')])
      .select(sql<string>`term`.as('term'))
      .distinct()
      .where(among('bucket', ALL_BUCKETS))
      .where(among('session', sessions))
      .where(sql<boolean>`(starts_with(term, ${prefix}) or term in (select unnest(${terms}::text[])))`)
      .execute();
    const asked = new Set(terms);
    const found = rows.map(({ term }) => term).sort();
    const begun = found.filter((term) => term.startsWith(prefix)).slice(0, filter.limit);
    return [...new Set([...found.filter((term) => asked.has(term)), ...begun])];
  }

  /** The keys of the sessions that a filter may find something in, from the highest down. */
  async sessionsFor({ sessions, since, until, project, sessionId, harness }: PostingFilter): Promise<number[]> {
    if (sessions && (project ?? sessionId ?? harness ?? since ?? until) === undefined)
      return sessions.toSorted((a, b) => b - a);
    let query = sessionsIn(shared(this.db), { project, sessionId, harness }).select('key');
    if (sessions) query = query.where(among('key', sessions));
    if (since) query = query.where('updated_at', '>=', Date.parse(since));
    if (until) query = query.where('started_at', '<', Date.parse(until));
    return (await query.orderBy('key', 'desc').execute()).map(({ key }) => key);
  }

  async #read(terms: readonly string[], filter: PostingFilter): Promise<Posting[][]> {
    const { all = [], limit } = filter;
    const found = terms.map((term): { term: string; postings: Posting[] } => ({ term, postings: [] }));
    const sessions = await this.sessionsFor(filter);
    for (let size = FIRST_PAGE; sessions.length > 0; size *= 2) {
      const wanting = found.filter(({ postings }) => postings.length < limit);
      if (wanting.length === 0) break;
      const page = sessions.splice(0, size);
      const [chunks, isTimely] = await Promise.all([
        this.#chunks([...new Set([...wanting.map(({ term }) => term), ...all.flat()])], page),
        this.#timely(page, filter),
      ]);
      for (const chunk of chunks) {
        const required = all.map(
          (any) => new Set(any.flatMap((term) => decode(chunk, term).map(({ position }) => position))),
        );
        const passes = (posting: Posting) => isTimely(posting) && required.every((set) => set.has(posting.position));
        for (const { term, postings } of wanting)
          if (postings.length < limit && chunk.lists.has(term)) postings.push(...decode(chunk, term).filter(passes));
      }
    }
    return found.map(({ postings }) => postings.slice(0, limit));
  }

  /** From the highest address down. */
  async #chunks(terms: string[], sessions: number[]): Promise<Chunk[]> {
    const lists = sql.join(terms.map((term) => sql`postings ->> ${term}::text`));
    const rows = await this.db
      .selectFrom('terms')
      .select(['session', 'chunk', sql<string>`array_to_string(array[${lists}], ',', '')`.as('lists')])
      .where(among('bucket', [...new Set(terms.map(bucketOf))]))
      .where(among('session', sessions))
      .where(sql<boolean>`postings ?| ${terms}`)
      .execute();

    const chunks: Chunk[] = [];
    for (const { session, chunk, lists } of rows.sort((a, b) => b.session - a.session || b.chunk - a.chunk)) {
      let last = chunks.at(-1);
      if (last?.session !== session || last.chunk !== chunk) {
        last = { session, chunk, lists: new Map() };
        chunks.push(last);
      }
      for (const [index, list] of lists.split(',').entries()) if (list) last.lists.set(terms[index] ?? '', list);
    }
    return chunks;
  }

  /** Tells whether an entry of `sessions` is in a filter's time. Only a session that crosses a bound has to be looked into. */
  async #timely(sessions: number[], { since, until }: PostingFilter): Promise<(address: Address) => boolean> {
    if (!since && !until) return () => true;
    const from = since ? Date.parse(since) : -Number.MAX_SAFE_INTEGER;
    const to = until ? Date.parse(until) : Number.MAX_SAFE_INTEGER;
    const crossing = await this.db
      .selectFrom('sessions')
      .select(['key', 'updated_at'])
      .where(among('key', sessions))
      .where(({ or, eb }) => or([eb('started_at', '<', from), eb('updated_at', '>=', to)]))
      .execute();
    if (crossing.length === 0) return () => true;
    const outside = await this.db
      .selectFrom('events')
      .select('key')
      .where(({ or, between }) => or(crossing.map(({ key }) => between('key', ...keysOf(key)))))
      .where(({ or, eb }) => or([eb('at', '<', from), eb('at', '>=', to)]))
      .execute();
    // A handoff counts as written when its session was last active.
    const handoffs = crossing.filter((session) => session.updated_at >= to).map(({ key }) => eventKey(key, 0));
    const keys = new Set([...outside.map(({ key }) => key), ...handoffs]);
    return ({ session, position }) => !keys.has(eventKey(session, position));
  }
}

/** From the highest position down. */
function decode({ session, chunk, lists }: Chunk, term: string): Posting[] {
  const list = lists.get(term) ?? '';
  const postings: Posting[] = [];
  for (let index = list.length - POSTING_LENGTH; index >= 0; index -= POSTING_LENGTH) {
    const { position, tag } = postingAt(list, index, chunk);
    postings.push({ session, position, tag });
  }
  return postings.sort((a, b) => b.position - a.position);
}
