import { bury } from '@carryon/backend-sql';
import { sql } from 'kysely';
import type { Database } from '../driver.ts';
import { PostgresStore } from '../store.ts';

const DAY_MS = 86_400_000;

export interface Expired {
  tenant: string;
  member: string;
  sessionId: string;
  events: number;
}

/**
 * Removes the sessions that have been idle for longer than their tenant keeps them. Each leaves a tombstone, by which
 * its owner's machines remove their copies too, and do not send it again.
 */
export async function prune(db: Database, server: string, { now, dryRun }: { now: Date; dryRun: boolean }) {
  const { rows } = await sql<Expired & { id: string; owner: number; updatedAt: number }>`
    select sessions.tenant as id, owner, updated_at as "updatedAt",
      tenants.name as tenant, members.name as member, sessions.id as "sessionId", events
    from carryon.sessions join carryon.tenants using (tenant)
      join carryon.members on members.tenant = sessions.tenant and member = owner
    where not lasting and updated_at < ${now.getTime()} - retention_days::bigint * ${DAY_MS}
    order by tenants.name, key`.execute(db);

  const removed: Expired[] = [];
  for (const { id: tenant, owner, updatedAt, ...expired } of rows) {
    const { sessionId } = expired;
    const isRemoved =
      dryRun ||
      (await new PostgresStore(db, server, { tenant, owner }).write(async (connection) => {
        const unchanged = connection.db
          .selectFrom('sessions')
          .select('key')
          .where('id', '=', sessionId)
          .where('updated_at', '=', updatedAt);
        // It may have been resumed meanwhile.
        if (!(await unchanged.executeTakeFirst())) return false;
        await bury(connection, { type: 'expiry', sessionId, through: new Date(updatedAt).toISOString() });
        return true;
      }));
    if (isRemoved) removed.push(expired);
  }
  return removed;
}
