import { Socket } from 'node:net';
import { describeError } from '@carryon/core';
import {
  CompiledQuery,
  type DatabaseConnection,
  type Driver,
  Kysely,
  PostgresAdapter,
  PostgresIntrospector,
  PostgresQueryCompiler,
  type QueryResult,
} from 'kysely';
import pg from 'pg';
import type { Address } from './address.ts';
import { BoundClient } from './bound-client.ts';
import { explain } from './errors.ts';
import type { ServerTables } from './schema/tables.ts';
import { fromServer, toServer } from './text.ts';

export type Database = Kysely<ServerTables>;

/** One to write with and one to read with. A team has many engines, and a server has few connections. */
const CONNECTIONS = 2;

const { INT8, NUMERIC, TEXT } = pg.types.builtins;
const types = new pg.TypeOverrides();
// Every key, time and sum fits a JavaScript number.
for (const type of [INT8, NUMERIC]) types.setTypeParser(type, Number);
types.setTypeParser(TEXT, fromServer);

class Connection implements DatabaseConnection {
  /** After a timeout the answer may still come, so the connection is of no more use. */
  isBroken = false;

  constructor(
    readonly client: pg.PoolClient,
    private readonly server: string,
  ) {}

  async executeQuery<Row>({ sql, parameters }: CompiledQuery): Promise<QueryResult<Row>> {
    try {
      const { rows, rowCount } = await this.client.query(sql, parameters.map(toServer));
      return { rows: rows ?? [], numAffectedRows: BigInt(rowCount ?? 0) };
    } catch (error) {
      const explained = explain(error, this.server);
      this.isBroken ||= explained.code === 'server-unreachable';
      throw explained;
    }
  }

  streamQuery(): never {
    throw new Error('carryon reads in pages, and opens no cursors.');
  }
}

/**
 * kysely's own driver, but with errors that a user can act on and an end that waits for nothing. It keeps no state in
 * a connection between transactions, and no prepared statement, so that it works behind a pooler in transaction mode.
 */
class PoolDriver implements Driver {
  readonly #pool: pg.Pool;
  readonly #sockets = new Set<Socket>();

  constructor(
    private readonly address: Address,
    queryTimeoutMs: number | undefined,
  ) {
    this.#pool = new pg.Pool({
      ...address.config,
      Client: address.needsBinding ? BoundClient : undefined,
      types,
      max: CONNECTIONS,
      query_timeout: queryTimeoutMs,
      keepAlive: true,
      allowExitOnIdle: true,
      stream: () => {
        const socket = new Socket().once('close', () => this.#sockets.delete(socket));
        this.#sockets.add(socket);
        return socket;
      },
    });
    // A connection that drops between two queries is reported by the second.
    this.#pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  }

  async init() {}

  async acquireConnection(): Promise<Connection> {
    const { options } = this.#pool;
    const mayFallBack = this.address.mayBePlain && options.ssl;
    try {
      return new Connection(await this.#pool.connect(), this.address.name);
    } catch (error) {
      if (!mayFallBack || !describeError(error).includes('does not support SSL'))
        throw explain(error, this.address.name);
      options.ssl = false;
      return this.acquireConnection();
    }
  }

  /** Each statement after the writer's lock must see what the writer before it committed, whatever the server's default. */
  async beginTransaction(connection: Connection) {
    await connection.executeQuery(CompiledQuery.raw('begin isolation level read committed'));
  }

  async commitTransaction(connection: Connection) {
    await connection.executeQuery(CompiledQuery.raw('commit'));
  }

  /** Dropping a connection rolls back as well, and an error from here would hide the first. */
  async rollbackTransaction(connection: Connection) {
    if (!connection.isBroken) await connection.executeQuery(CompiledQuery.raw('rollback')).catch(() => {});
  }

  async releaseConnection({ client, isBroken }: Connection) {
    client.release(isBroken);
  }

  async destroy() {
    if (this.#pool.ending) return;
    void this.#pool.end();
    for (const socket of this.#sockets) socket.destroy();
  }
}

/** It connects on first use. */
export function openDatabase(address: Address, queryTimeoutMs?: number): Database {
  const dialect = {
    createDriver: () => new PoolDriver(address, queryTimeoutMs),
    createAdapter: () => new PostgresAdapter(),
    createQueryCompiler: () => new PostgresQueryCompiler(),
    createIntrospector: (db: Kysely<unknown>) => new PostgresIntrospector(db),
  };
  return new Kysely<ServerTables>({ dialect }).withSchema('carryon');
}
