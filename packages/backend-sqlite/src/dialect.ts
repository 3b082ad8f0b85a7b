import type Database from 'better-sqlite3';
import {
  CompiledQuery,
  type DatabaseConnection,
  SqliteAdapter,
  type SqliteDatabase,
  SqliteDialect,
  type SqliteDialectConfig,
  SqliteDriver,
  type SqliteStatement,
} from 'kysely';
import { explain } from './errors.ts';

/**
 * Takes the write lock when a transaction begins. One that began as a reader would fail at once, with no wait,
 * if another process had written in the meantime.
 */
class ImmediateDriver extends SqliteDriver {
  override async beginTransaction(connection: DatabaseConnection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw('begin immediate'));
  }

  /** SQLite rolls back by itself when the disk is full, and the error from a second rollback would hide that cause. */
  override async rollbackTransaction(connection: DatabaseConnection): Promise<void> {
    await super.rollbackTransaction(connection).catch(() => {});
  }
}

/** Has kysely run migrations in a transaction, which makes them atomic and keeps two processes from racing. */
class TransactionalAdapter extends SqliteAdapter {
  override get supportsTransactionalDdl(): boolean {
    return true;
  }
}

/** kysely's SQLite dialect, for a file that many processes share. */
export class SharedFileDialect extends SqliteDialect {
  constructor(private readonly config: SqliteDialectConfig) {
    super(config);
  }

  override createDriver() {
    return new ImmediateDriver(this.config);
  }

  override createAdapter() {
    return new TransactionalAdapter();
  }
}

const MOST_STATEMENTS = 200;

/**
 * kysely prepares a statement anew for every query, which costs more than running most of ours. Every query passes
 * through here, so this is also where a fault of the file is explained.
 */
export function withStatementCache(database: Database.Database): SqliteDatabase {
  const statements = new Map<string, SqliteStatement>();
  const explained =
    <Input, Output>(call: (input: Input) => Output) =>
    (input: Input) => {
      try {
        return call(input);
      } catch (error) {
        throw explain(error, database.name);
      }
    };
  const prepare = explained((text: string): SqliteStatement => {
    const statement = database.prepare(text);
    return {
      reader: statement.reader,
      all: explained((parameters) => statement.all(parameters)),
      run: explained((parameters) => statement.run(parameters)),
      iterate: (parameters) => statement.iterate(parameters),
    };
  });
  return {
    close: () => database.close(),
    prepare(text) {
      if (statements.size >= MOST_STATEMENTS) statements.clear();
      const statement = statements.get(text) ?? prepare(text);
      statements.set(text, statement);
      return statement;
    },
  };
}
