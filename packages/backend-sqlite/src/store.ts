import type {
  Address,
  Batch,
  Baton,
  EventPage,
  Place,
  PostingFilter,
  Recall,
  Run,
  Scope,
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
import { eventRows, listOf, readEvents, readPage } from './events.ts';
import { bury } from './forget.ts';
import { readHandoff, updateHandoff } from './handoffs.ts';
import { eventKey } from './keys.ts';
import { purge } from './purge.ts';
import { reviseEvents, reviseRecords } from './revise.ts';
import type { Tables } from './tables.ts';
import { postings, statistics } from './terms.ts';
import { addVectors, backlog, nearest, setVectorModel, vectorModel } from './vectors.ts';

type Args<Method extends keyof Store> = Parameters<Store[Method]>;

const iso = (ms: number) => new Date(ms).toISOString();
/** Sorts after every text that starts with `prefix`, so a prefix search is a range on an index. */
const pastPrefix = (prefix: string) => `${prefix}\u{10ffff}`;
const NO_LIMIT = -1;

function toSession(row: Selectable<Tables['sessions']>): Session {
  const { id, harness, project, worktree, events, prompts } = row;
  return {
    ...{ id, harness, project, worktree, events, prompts },
    cwd: row.cwd ?? undefined,
    branch: row.branch ?? undefined,
    title: row.title ?? undefined,
    headless: row.headless === 1,
    startedAt: iso(row.started_at),
    updatedAt: iso(row.updated_at),
  };
}

function toRun({ body, worktree }: Selectable<Tables['runs']>): Run {
  return { ...JSON.parse(body), worktree };
}

export class SqliteStore implements Store {
  #vectorFunctions: Promise<void> | undefined;

  constructor(
    private readonly db: Kysely<Tables>,
    private readonly loadVectorFunctions: () => Promise<void>,
  ) {}

  async source(path: string): Promise<Source | undefined> {
    const row = await this.db.selectFrom('sources').selectAll().where('path', '=', path).executeTakeFirst();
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
    return this.db.transaction().execute((db) => append(db, batch));
  }

  async session(id: string) {
    const row = await this.db.selectFrom('sessions').selectAll().where('id', '=', id).executeTakeFirst();
    return row && toSession(row);
  }

  async sessions({ project, worktree, idPrefix, prompted, limit }: Args<'sessions'>[0] = {}) {
    let query = this.db.selectFrom('sessions').selectAll();
    if (project) query = query.where('project', '=', project);
    if (worktree) query = query.where('worktree', '=', worktree);
    if (idPrefix) query = query.where('id', '>=', idPrefix).where('id', '<', pastPrefix(idPrefix));
    if (prompted) query = query.where('prompts', '>', 0);
    return (
      await query
        .orderBy('updated_at', 'desc')
        .limit(limit ?? NO_LIMIT)
        .execute()
    ).map(toSession);
  }

  events(sessionId: string, page: EventPage) {
    return readPage(this.db, sessionId, page);
  }

  eventsAt(addresses: Address[]) {
    const keys = listOf(addresses.map(({ session, position }) => eventKey(session, position)));
    return readEvents(this.db, eventRows(this.db).where('events.key', 'in', keys).orderBy('events.key'));
  }

  findEvents(idPrefix: string, limit: number) {
    const query = eventRows(this.db).where('events.id', '>=', idPrefix).where('events.id', '<', pastPrefix(idPrefix));
    return readEvents(this.db, query.orderBy('events.id').limit(limit));
  }

  statistics(scope: Scope) {
    return statistics(this.db, scope);
  }

  postings(term: string, filter: PostingFilter) {
    return postings(this.db, term, filter);
  }

  vectorModel() {
    return vectorModel(this.db);
  }

  setVectorModel(model: string) {
    return this.db.transaction().execute((db) => setVectorModel(db, model));
  }

  backlog() {
    return backlog(this.db);
  }

  addVectors(batch: VectorBatch) {
    return this.db.transaction().execute((db) => addVectors(db, batch));
  }

  async nearest(vector: Float32Array, filter: PostingFilter) {
    this.#vectorFunctions ??= this.loadVectorFunctions();
    await this.#vectorFunctions;
    return nearest(this.db, vector, filter);
  }

  handoff(sessionId: string) {
    return readHandoff(this.db, sessionId);
  }

  updateHandoff(...args: Args<'updateHandoff'>) {
    return this.db.transaction().execute((db) => updateHandoff(db, ...args));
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
    return this.db.transaction().execute(async (db) => {
      const earlier = await db.selectFrom('receipts').select('key').where('from_session', '=', receipt.from).execute();
      if (expected !== undefined && earlier.length !== expected) return false;
      await db
        .insertInto('receipts')
        .values({ from_session: receipt.from, to_session: receipt.to, body: JSON.stringify(receipt) })
        .execute();
      return true;
    });
  }

  async recalls({ to, limit }: Args<'recalls'>[0]): Promise<Recall[]> {
    let query = this.db.selectFrom('recalls').select('body');
    if (to) query = query.where('session_id', '=', to);
    return (await query.orderBy('key', 'desc').limit(limit).execute()).map(({ body }) => JSON.parse(body));
  }

  async addRecall(recall: Recall) {
    await this.db
      .insertInto('recalls')
      .values({ session_id: recall.to, body: JSON.stringify(recall) })
      .execute();
  }

  async run(sessionId: string) {
    const row = await this.db.selectFrom('runs').selectAll().where('session_id', '=', sessionId).executeTakeFirst();
    return row && toRun(row);
  }

  async runs({ worktree, limit }: Args<'runs'>[0]) {
    let query = this.db.selectFrom('runs').selectAll();
    if (worktree) query = query.where('worktree', '=', worktree);
    return (await query.orderBy('started_at', 'desc').limit(limit).execute()).map(toRun);
  }

  async putRun({ worktree, ...run }: Run) {
    const row = {
      session_id: run.sessionId,
      worktree,
      started_at: Date.parse(run.startedAt),
      body: JSON.stringify(run),
    };
    await this.db.replaceInto('runs').values(row).execute();
  }

  async worktrees(): Promise<Worktree[]> {
    return (await this.db.selectFrom('worktrees').select('body').execute()).map(({ body }) => JSON.parse(body));
  }

  async putWorktree(worktree: Worktree) {
    await this.db
      .replaceInto('worktrees')
      .values({ path: worktree.worktree, body: JSON.stringify(worktree) })
      .execute();
  }

  relink(from: string, { project, worktree }: Place) {
    return this.db.transaction().execute(async (db) => {
      await db.updateTable('sessions').set({ project, worktree }).where('worktree', '=', from).execute();
      await db.updateTable('runs').set({ worktree }).where('worktree', '=', from).execute();
      await db.deleteFrom('worktrees').where('path', '=', from).execute();
    });
  }

  reviseEvents(...args: Args<'reviseEvents'>) {
    return this.db.transaction().execute((db) => reviseEvents(db, ...args));
  }

  reviseRecords(...args: Args<'reviseRecords'>) {
    return this.db.transaction().execute((db) => reviseRecords(db, ...args));
  }

  bury(tombstone: Tombstone) {
    return this.db.transaction().execute((db) => bury(db, tombstone));
  }

  async tombstones(skip: number): Promise<Tombstone[]> {
    const rows = await this.db.selectFrom('tombstones').select('body').where('key', '>', skip).orderBy('key').execute();
    return rows.map(({ body }) => JSON.parse(body));
  }

  purge() {
    return purge(this.db);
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

  close() {
    return this.db.destroy();
  }
}
