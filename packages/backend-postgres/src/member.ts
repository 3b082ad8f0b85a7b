import { append, removeSession } from '@carryon/backend-sql';
import type { TeamServer } from '@carryon/core';
import { sql } from 'kysely';
import { addressOf } from './address.ts';
import { type Database, openDatabase } from './driver.ts';
import { teamHistory } from './history.ts';
import { checkFormat, readFormat } from './schema/migrate.ts';
import { whole } from './schema/tables.ts';
import { scoped } from './scope.ts';
import { bypassError, noTenantError, standingOf } from './standing.ts';
import { PostgresStore } from './store.ts';
import { pgvectorSchema } from './vectors.ts';

export interface ConnectOptions {
  /** Its `PG*` variables fill in what the URL leaves out. The process's by default. */
  env?: Record<string, string | undefined>;
  /** After this long without an answer the server counts as unreachable. 20 seconds by default. */
  queryTimeoutMs?: number;
  /** Closes the connections, also while they are still being made. */
  signal?: AbortSignal;
}

/** Logs in as a member of a tenant. It rejects, naming the cause, unless row-level security holds for that role. */
export async function connectToTeam(url: string, options: ConnectOptions = {}): Promise<TeamServer> {
  const { env = process.env, queryTimeoutMs = 20_000, signal } = options;
  signal?.throwIfAborted();
  const address = addressOf(url, env);
  const database = openDatabase(address, queryTimeoutMs);
  const close = () => {
    signal?.removeEventListener('abort', close);
    return database.destroy();
  };
  signal?.addEventListener('abort', close);
  try {
    const { tenantName, memberName, ...rows } = await identify(database, address.name);
    const db = scoped(database, rows);
    const store = new PostgresStore(database, address.name, rows);
    return {
      name: address.name,
      tenant: tenantName,
      member: memberName,
      store,
      history: teamHistory(database, address.name, rows),
      hasVectors: async () => (await pgvectorSchema(database)) !== undefined,
      sharedProjects: async () =>
        (await db.selectFrom('shares').select('project').execute()).map(({ project }) => project),
      shareProject: (project, isShared) =>
        store.write(async (connection) => {
          const own = whole(connection.db);
          if (isShared)
            await own
              .insertInto('shares')
              .values({ project })
              .onConflict((conflict) => conflict.doNothing())
              .execute();
          else await own.deleteFrom('shares').where('project', '=', project).execute();
        }),
      publish: ({ lasting, ...batch }) =>
        store.write(async (connection) => {
          const { id } = batch.session;
          await removeSession(connection, id);
          await append(connection, batch);
          await whole(connection.db)
            .updateTable('sessions')
            .set({ visibility: 1, lasting })
            .where('id', '=', id)
            .execute();
        }),
      withdraw: (id) => store.write((connection) => removeSession(connection, id)),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

async function identify(db: Database, server: string) {
  const standing = await standingOf(db);
  if (!standing?.hasSchema) checkFormat(0, server);
  if (standing?.bypasses) throw bypassError(standing.role);
  if (!standing?.usesSchema) throw noTenantError(server);
  checkFormat(await readFormat(db), server);
  const { rows } = await sql<{ tenant: string; owner: number; tenantName: string; memberName: string }>`
    select tenant, member as owner, tenants.name as "tenantName", members.name as "memberName"
    from carryon.logins join carryon.members using (tenant, member) join carryon.tenants using (tenant)
    where role = session_user`.execute(db);
  if (!rows[0]) throw noTenantError(server);
  return rows[0];
}
