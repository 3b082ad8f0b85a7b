import type {
  Address,
  Batch,
  Baton,
  EventPage,
  Place,
  Recall,
  Run,
  Session,
  Source,
  Store,
  StoreTotals,
  Tombstone,
  VectorBatch,
  Worktree,
} from '@carryon/core';
import { type Kysely, type Selectable, sql } from 'kysely';
import { append } from './append.ts';
import type { Connection } from './connection.ts';
import { readAt, readByPrefix, readPage } from './events.ts';
import { bury } from './forget.ts';
import { readHandoff, updateHandoff } from './handoffs.ts';
import { lastKey } from './logs.ts';
import { lookupsIn } from './lookups.ts';
import { replaceEvents } from './replace.ts';
import { reviseEvents, reviseRecalls, reviseRecords } from './revise.ts';
import { iso, NO_LIMIT, sessionsById, sessionsLike, toSession } from './sessions.ts';
import type { Tables } from './tables.ts';
import { addVectors, backlog, setVectorModel, vectorModel } from './vectors.ts';

type Args<Method extends keyof Store> = Parameters<Required<Store>[Method]>;
type Result<Method extends keyof Store> = ReturnType<Required<Store>[Method]>;

function toRun({ body, worktree }: Selectable<Tables['runs']>): Run {
  return { ...JSON.parse(body), worktree };
}

/** All of a `Store` that reads the same in every dialect of SQL. A backend adds its locking and its two indexes. */
export abstract class SqlStore implements Store {
  #asked: { ids: string[]; found: Promise<Map<string, Session>> } | undefined;

  protected readonly db: Kysely<Tables>;
  readonly #lookUp: ReturnType<typeof lookupsIn>;

  constructor(protected readonly connection: Connection) {
    this.db = connection.db;
    this.#lookUp = lookupsIn(this.db);
  }

  /** Runs `change` in a transaction, while no other writer of this store, in any process, has one. */
  protected abstract write<T>(change: (connection: Connection) => Promise<T>): Promise<T>;
  abstract statistics(...args: Args<'statistics'>): Result<'statistics'>;
  abstract postings(...args: Args<'postings'>): Result<'postings'>;
  abstract nearest(...args: Args<'nearest'>): Result<'nearest'>;
  abstract vectors(...args: Args<'vectors'>): Result<'vectors'>;
  abstract purge(...args: Args<'purge'>): Promise<void>;
  abstract close(): Promise<void>;

  async source(path: string): Promise<Source | undefined> {
    const [row] = await this.#lookUp.source(path);
    if (!row) return undefined;
    const { version, cursor, damaged, unknown, unfinished } = row;
    return {
      path,
      version,
      cursor: JSON.parse(cursor),
      skipped: { damaged, unknown, unfinished },
      readAt: iso(row.read_at),
    };
  }

  append(batch: Batch) {
    return this.write((connection) => append(connection, batch));
  }

  /** Those that are asked for together, as a search's hundreds are, take one query. */
  async session(id: string) {
    const ids = [id];
    this.#asked?.ids.push(id);
    this.#asked ??= {
      ids,
      found: Promise.resolve().then(() => {
        this.#asked = undefined;
        return sessionsById(this.connection, ids);
      }),
    };
    return (await this.#asked.found).get(id);
  }

  async sessions(filter?: Args<'sessions'>[0]) {
    return (await sessionsLike(this.db, filter).execute()).map(toSession);
  }

  events(sessionId: string, page: EventPage) {
    return readPage(this.connection, sessionId, page);
  }

  eventsAt(addresses: Address[]) {
    return readAt(this.connection, addresses);
  }

  findEvents(idPrefix: string, limit: number) {
    return readByPrefix(this.connection, idPrefix, limit);
  }

  vectorModel() {
    return vectorModel(this.db);
  }

  setVectorModel(model: string) {
    return this.write(({ db }) => setVectorModel(db, model));
  }

  backlog() {
    return backlog(this.db);
  }

  addVectors(batch: VectorBatch) {
    return this.write((connection) => addVectors(connection, batch));
  }

  handoff(sessionId: string) {
    return readHandoff(this.db, sessionId);
  }

  updateHandoff(...args: Args<'updateHandoff'>) {
    return this.write((connection) => updateHandoff(connection, ...args));
  }

  async receipts({ from, to, worktree, limit }: Args<'receipts'>[0]): Promise<Baton[]> {
    let query = this.db.selectFrom('receipts').select('body');
    if (from) query = query.where('from_session', '=', from);
    if (to) query = query.where('to_session', '=', to);
    if (worktree) {
      query = query.where(
        'to_session',
        'in',
        this.db.selectFrom('runs').select('session_id').where('worktree', '=', worktree),
      );
    }
    return (
      await query
        .orderBy('key', 'desc')
        .limit(limit ?? NO_LIMIT)
        .execute()
    ).map(({ body }) => JSON.parse(body));
  }

  addReceipt(receipt: Baton, expected?: number) {
    return this.write(async ({ db }) => {
      const earlier = await db.selectFrom('receipts').select('key').where('from_session', '=', receipt.from).execute();
      if (expected !== undefined && earlier.length !== expected) return false;
      const key = (await lastKey(db, 'receipts')) + 1;
      await db
        .insertInto('receipts')
        .values({ key, from_session: receipt.from, to_session: receipt.to, body: JSON.stringify(receipt) })
        .execute();
      return true;
    });
  }

  async recalls({ to, limit }: Args<'recalls'>[0]): Promise<Recall[]> {
    let query = this.db.selectFrom('recalls').select('body');
    if (to) query = query.where('session_id', '=', to);
    return (await query.orderBy('key', 'desc').limit(limit).execute()).map(({ body }) => JSON.parse(body));
  }

  addRecall(recall: Recall) {
    return this.write(async ({ db }) => {
      const key = (await lastKey(db, 'recalls')) + 1;
      await db
        .insertInto('recalls')
        .values({ key, session_id: recall.to ?? null, body: JSON.stringify(recall) })
        .execute();
    });
  }

  async run(sessionId: string) {
    const [row] = await this.#lookUp.run(sessionId);
    return row && toRun(row);
  }

  async runs({ worktree, limit }: Args<'runs'>[0]) {
    let query = this.db.selectFrom('runs').selectAll();
    if (worktree) query = query.where('worktree', '=', worktree);
    return (await query.orderBy('started_at', 'desc').limit(limit).execute()).map(toRun);
  }

  async putRun({ worktree, ...run }: Run) {
    const row = { worktree, started_at: Date.parse(run.startedAt), body: JSON.stringify(run) };
    await this.db
      .insertInto('runs')
      .values({ session_id: run.sessionId, ...row })
      .onConflict((conflict) => conflict.column('session_id').doUpdateSet(row))
      .execute();
  }

  async worktrees(): Promise<Worktree[]> {
    return (await this.db.selectFrom('worktrees').select('body').execute()).map(({ body }) => JSON.parse(body));
  }

  async putWorktree(worktree: Worktree) {
    const body = JSON.stringify(worktree);
    await this.db
      .insertInto('worktrees')
      .values({ path: worktree.worktree, body })
      .onConflict((conflict) => conflict.column('path').doUpdateSet({ body }))
      .execute();
  }

  relink(from: string, { project, worktree }: Place) {
    return this.write(async ({ db }) => {
      await db.updateTable('sessions').set({ project, worktree }).where('worktree', '=', from).execute();
      await db.updateTable('runs').set({ worktree }).where('worktree', '=', from).execute();
      await db.deleteFrom('worktrees').where('path', '=', from).execute();
    });
  }

  reviseEvents(...args: Args<'reviseEvents'>) {
    return this.write((connection) => reviseEvents(connection, ...args));
  }

  replaceEvents(batch: Omit<Batch, 'source'>, expected: number) {
    return this.write((connection) => replaceEvents(connection, batch, expected));
  }

  reviseRecords(...args: Args<'reviseRecords'>) {
    return this.write(({ db }) => reviseRecords(db, ...args));
  }

  reviseRecalls(...args: Args<'reviseRecalls'>) {
    return this.write(({ db }) => reviseRecalls(db, ...args));
  }

  bury(tombstone: Tombstone) {
    return this.write((connection) => bury(connection, tombstone));
  }

  async tombstones(skip: number): Promise<Tombstone[]> {
    const rows = await this.#lookUp.tombstones(skip);
    return rows.map(({ body }) => JSON.parse(body));
  }

  async totals(): Promise<StoreTotals> {
    const sum = <Column extends string>(column: Column) => sql<number>`coalesce(sum(${sql.ref(column)}), 0)`.as(column);
    const count = this.db.fn.countAll<number>().as('count');
    const sessions = await this.db
      .selectFrom('sessions')
      .select([count, sum('events')])
      .executeTakeFirstOrThrow();
    const handoffs = await this.db.selectFrom('handoffs').select(count).executeTakeFirstOrThrow();
    const { damaged, unknown, unfinished, latest } = await this.db
      .selectFrom('sources')
      .select([sum('damaged'), sum('unknown'), sum('unfinished'), sql<number | null>`max(read_at)`.as('latest')])
      .executeTakeFirstOrThrow();
    return {
      sessions: sessions.count,
      events: sessions.events,
      handoffs: handoffs.count,
      skipped: { damaged, unknown, unfinished },
      lastCaptureAt: latest === null ? undefined : iso(latest),
    };
  }
}
