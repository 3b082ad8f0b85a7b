import { type Connection, eventKey, SqlStore } from '@carryon/backend-sql';
import type { PostingFilter, Scope, Store } from '@carryon/core';
import { sql } from 'kysely';
import type { Database } from './driver.ts';
import { among } from './lists.ts';
import { Postings } from './postings.ts';
import { checkFormat } from './schema/migrate.ts';
import { shared, whole } from './schema/tables.ts';
import { type Rows, scoped } from './scope.ts';
import { noTenantError } from './standing.ts';
import { addEntries, removeEntries } from './terms.ts';
import { nearest, readVectors } from './vectors.ts';

/** A laptop that falls asleep in a transaction must not hold its member's lock for long. */
const MOST_IDLE = '30s';

function connectionTo(database: Database, rows: Rows): Connection {
  const db = scoped(database, rows);
  return {
    db: shared(db),
    among,
    async insertEvents(first, events) {
      const column = (index: number) => events.map((event) => event[index]);
      await sql`insert into carryon.events (tenant, owner, key, id, kind, at, length)
        select ${rows.tenant}, ${rows.owner}, ${first - 1} + number, id, kind, at, length
        from unnest(${column(0)}::text[], ${column(1)}::text[], ${column(2)}::bigint[], ${column(3)}::integer[])
        with ordinality as given (id, kind, at, length, number)`.execute(db);
    },
    addEntries: (session, entries) => addEntries(db, rows, session, entries),
    removeEntries: (session, positions) => removeEntries(db, rows, session, positions),
    async insertVectors(session, { model, vectors }) {
      const values = vectors.map(({ position, vector }) => ({
        key: eventKey(session, position),
        model,
        vector: [...vector],
      }));
      await db.insertInto('vectors').values(values).execute();
    },
  };
}

/** The store of one member. With no `owner` it only reads, and reads all that the member may see. */
export class PostgresStore extends SqlStore {
  readonly #index = new Postings(whole(this.db));

  constructor(
    private readonly database: Database,
    private readonly server: string,
    private readonly rows: Rows,
  ) {
    super(connectionTo(database, rows));
  }

  /** A member's row in `state` is their writers' lock. Unlike an advisory lock, nobody else can take it. */
  write<T>(change: (connection: Connection) => Promise<T>): Promise<T> {
    return this.database.transaction().execute(async (transaction) => {
      const connection = connectionTo(transaction, this.rows);
      const state = await connection.db
        .selectFrom('state')
        .select(sql<number>`carryon.format()`.as('format'))
        .select(sql`set_config('idle_in_transaction_session_timeout', ${MOST_IDLE}, true)`.as('timeout'))
        .forUpdate()
        .executeTakeFirst();
      // Either may have changed since this store was opened.
      if (!state) throw noTenantError(this.server);
      checkFormat(state.format, this.server);
      return change(connection);
    });
  }

  statistics(scope: Scope) {
    return this.#index.statistics(scope);
  }

  postings(term: string, filter: PostingFilter) {
    return this.#index.postings(term, filter);
  }

  findTerms(terms: string[], prefix: string, filter: PostingFilter) {
    return this.#index.findTerms(terms, prefix, filter);
  }

  async nearest(vector: Float32Array, filter: PostingFilter, model?: string) {
    return nearest(whole(this.db), this.#index, { model: model ?? (await this.vectorModel()) ?? '', vector, filter });
  }

  vectors(...args: Parameters<Store['vectors']>) {
    return readVectors(whole(this.db), ...args);
  }

  /** A member cannot clear the server's files. Removed rows are unreadable at once, and vacuum frees them in time. */
  async purge() {}

  close() {
    return this.database.destroy();
  }
}
