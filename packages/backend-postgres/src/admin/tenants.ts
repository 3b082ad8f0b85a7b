import { CarryonError, printable } from '@carryon/core';
import { sql } from 'kysely';
import type { Database } from '../driver.ts';

export interface Tenant {
  name: string;
  members: number;
  sessions: number;
  events: number;
  /** Absent if sessions are kept for good. */
  retentionDays?: number;
}

export async function findTenant(db: Database, name: string): Promise<string> {
  const row = await db.selectFrom('tenants').select('tenant').where('name', '=', name).executeTakeFirst();
  if (row) return row.tenant;
  throw new CarryonError('tenant-unknown', `There is no tenant "${name}".`, '`carryon db tenant list` names them.');
}

/** False if it was there already. */
export async function addTenant(db: Database, name: string): Promise<boolean> {
  if (!/^\S(?:[^\t\n]{0,98}\S)?$/.test(name) || printable(name) !== name) {
    const remedy = 'Give up to 100 printable characters, with no space at either end.';
    throw new CarryonError('usage', 'That cannot be the name of a tenant.', remedy);
  }
  if (await db.selectFrom('tenants').select('tenant').where('name', '=', name).executeTakeFirst()) return false;
  await db.insertInto('tenants').values({ name }).execute();
  return true;
}

export async function listTenants(db: Database): Promise<Tenant[]> {
  const { rows } = await sql<Omit<Tenant, 'retentionDays'> & { days: number | null }>`
    select name, retention_days as days, (select count(*) from carryon.logins where tenant = tenants.tenant) as members,
      held.*
    from carryon.tenants, lateral (select count(*) as sessions, coalesce(sum(events), 0) as events
      from carryon.sessions where tenant = tenants.tenant) as held
    order by name`.execute(db);
  return rows.map(({ days, ...tenant }) => ({ ...tenant, retentionDays: days ?? undefined }));
}

/** Deletes a tenant's rows, or one member's, from every table that has an owner: also from those of later migrations. */
export async function deleteOwned(db: Database, tenant: string, member?: number): Promise<void> {
  const owners = sql`tenant = ${tenant} and owner = coalesce(${member ?? null}, owner)`;
  // Their writers have to finish first, and then find their lock gone.
  await sql`delete from carryon.state where ${owners}`.execute(db);
  const { rows } = await sql<{ name: string }>`select table_name as name from information_schema.columns
    where table_schema = 'carryon' and column_name = 'owner'`.execute(db);
  for (const { name } of rows) await sql`delete from ${sql.id('carryon', name)} where ${owners}`.execute(db);
}

/** All but its entries in the audit log. */
export async function removeTenant(db: Database, name: string): Promise<void> {
  const tenant = await findTenant(db, name);
  await deleteOwned(db, tenant);
  for (const table of ['logins', 'members', 'tenants'] as const)
    await db.deleteFrom(table).where('tenant', '=', tenant).execute();
}
