import type { Compilable, CompiledQuery, Kysely } from 'kysely';
import type { Tables } from './tables.ts';

/** The queries that ingest makes several times for each file. Building one costs kysely more than it takes to run. */
export function lookupsIn(db: Kysely<Tables>) {
  /** The value must be the query's last parameter. A backend may put others before it. */
  function compiledOnce<Value, Row>(build: (value: Value) => Compilable<Row>) {
    let compiled: CompiledQuery<Row> | undefined;
    return async (value: Value): Promise<Row[]> => {
      compiled ??= build(value).compile();
      return (await db.executeQuery<Row>({ ...compiled, parameters: compiled.parameters.with(-1, value) })).rows;
    };
  }
  return {
    source: compiledOnce((path: string) => db.selectFrom('sources').selectAll().where('path', '=', path)),
    run: compiledOnce((id: string) => db.selectFrom('runs').selectAll().where('session_id', '=', id)),
    tombstones: compiledOnce((skip: number) =>
      db.selectFrom('tombstones').select('body').where('key', '>', skip).orderBy('key'),
    ),
  };
}
