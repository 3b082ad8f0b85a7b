import { type Connection, SqlStore, type Tables } from '@carryon/backend-sql';
import type { Exchanged, PostingFilter, Scope, Spool, Stamp, Store, Tombstone, Unsent } from '@carryon/core';
import { type Kysely, sql } from 'kysely';
import type { StoreFile } from './file.ts';
import { purge } from './purge.ts';
import { Sketches } from './sketches.ts';
import { local } from './tables.ts';
import { addEntries, findTerms, listOf, postings, removeEntries, statistics } from './terms.ts';
import { insertVectors, nearest, readVectors } from './vectors.ts';

function connectionTo(db: Kysely<Tables>): Connection {
  return {
    db,
    takesSessionKeys: true,
    among: (column, items) => sql`${sql.ref(column)} in ${listOf(items)}`,
    async insertEvents(first, rows) {
      await sql`insert into events (key, id, kind, at, length)
        select ${first} + key, value ->> 0, value ->> 1, value ->> 2, value ->> 3
        from json_each(${JSON.stringify(rows)})`.execute(db);
    },
    addEntries: (session, entries) => addEntries(db, session, entries),
    removeEntries: (session, positions) => removeEntries(db, session, positions),
    insertVectors: (session, { vectors }) => insertVectors(db, session, vectors),
  };
}

export class SqliteStore extends SqlStore implements Spool {
  #vectorFunctions: Promise<void> | undefined;
  readonly #sketches = new Sketches(this.db);

  constructor(
    db: Kysely<Tables>,
    private readonly file: StoreFile,
    private readonly loadVectorFunctions: () => Promise<void>,
  ) {
    super(connectionTo(db));
  }

  protected write<T>(change: (connection: Connection) => Promise<T>): Promise<T> {
    return this.db.transaction().execute(async (db) => {
      const result = await change(connectionTo(db));
      this.file.checkInPlace();
      return result;
    });
  }

  override async bury(tombstone: Tombstone) {
    this.file.keepTombstone(tombstone);
    await super.bury(tombstone);
  }

  statistics(scope: Scope) {
    return statistics(this.db, scope);
  }

  postings(term: string, filter: PostingFilter) {
    return postings(this.db, term, filter);
  }

  findTerms(terms: string[], prefix: string, { limit }: Pick<PostingFilter, 'limit'>) {
    return findTerms(this.db, terms, prefix, limit);
  }

  async nearest(vector: Float32Array, filter: PostingFilter) {
    this.#vectorFunctions ??= this.loadVectorFunctions();
    await this.#vectorFunctions;
    const shortlist = await this.#sketches.shortlist((await this.vectorModel()) ?? '', vector, filter);
    return nearest(this.db, vector, filter, shortlist);
  }

  vectors(...args: Parameters<Store['vectors']>) {
    return readVectors(this.db, ...args);
  }

  async unsent(server: string, projects?: string[]): Promise<Unsent[]> {
    let query = local(this.db)
      .selectFrom('sessions')
      .leftJoin('sent', (join) => join.onRef('sent.session', '=', 'sessions.key').on('sent.server', '=', server))
      .select(['id as sessionId', 'project', 'worktree', 'sessions.events', 'sessions.records', 'sessions.revision'])
      .select(
        sql<string | null>`iif(server is null, null,
        json_object('events', sent.events, 'records', sent.records, 'revision', sent.revision))`.as('sent'),
      )
      .where(sql<boolean>`(sent.events, sent.records, sent.revision)
        is not (sessions.events, sessions.records, sessions.revision)`);
    if (projects) query = query.where(this.connection.among('project', projects));
    const rows = await query.orderBy('key').execute();
    return rows.map(({ sent, ...session }) => ({ ...session, sent: sent === null ? undefined : JSON.parse(sent) }));
  }

  async markSent(server: string, sessionId: string, { events, records, revision }: Stamp) {
    await sql`replace into sent (session, server, events, records, revision)
      select key, ${server}, ${events}, ${records}, ${revision} from sessions where id = ${sessionId}`.execute(this.db);
  }

  forgetSent(server: string) {
    return this.write(async ({ db }) => {
      for (const table of ['sent', 'servers'] as const)
        await local(db).deleteFrom(table).where('server', '=', server).execute();
    });
  }

  async exchanged(server: string): Promise<Exchanged> {
    const query = local(this.db).selectFrom('servers').select(['local', 'remote']).where('server', '=', server);
    return (await query.executeTakeFirst()) ?? { local: 0, remote: 0 };
  }

  async markExchanged(server: string, exchanged: Exchanged) {
    await local(this.db)
      .replaceInto('servers')
      .values({ server, ...exchanged })
      .execute();
  }

  purge(pause?: () => Promise<void>) {
    return purge(local(this.db), pause);
  }

  close() {
    return this.db.destroy();
  }
}
