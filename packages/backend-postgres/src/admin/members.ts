import { CarryonError } from '@carryon/core';
import { sql } from 'kysely';
import type { Database } from '../driver.ts';
import { bypassError, standingOf } from '../standing.ts';
import { deleteOwned, findTenant } from './tenants.ts';

export interface Member {
  tenant: string;
  role: string;
  /** False for one who was removed, and whose sessions were kept. */
  isActive: boolean;
  sessions: number;
  events: number;
}

/** Admits a login role. One that was a member before gets its sessions back. False if it was a member already. */
export async function addMember(db: Database, tenantName: string, role: string): Promise<boolean> {
  const tenant = await findTenant(db, tenantName);
  const standing = await standingOf(db, role);
  if (!standing?.canLogIn || standing.role !== role) {
    const remedy = 'Create it first, with `createuser --pwprompt NAME`.';
    throw new CarryonError('role-unknown', `The server has no login role "${role}".`, remedy);
  }
  if (standing.bypasses) throw bypassError(role);
  const login = await db.selectFrom('logins').select('tenant').where('role', '=', role).executeTakeFirst();
  if (login && login.tenant !== tenant) {
    const remedy = 'A role belongs to one tenant: remove it there, or create another.';
    throw new CarryonError('role-taken', `The role "${role}" is a member of another tenant.`, remedy);
  }

  if (!standing.usesSchema) await sql`grant carryon_member to ${sql.id(role)}`.execute(db);
  if (!(await standingOf(db, role))?.usesSchema) {
    const message = `The role "${role}" does not inherit the rights of members.`;
    throw new CarryonError('role-unfit', message, 'Give it the INHERIT attribute.');
  }
  if (login) return false;

  const known = await db.selectFrom('members').selectAll().where('tenant', '=', tenant).orderBy('member').execute();
  let member = known.find(({ name }) => name === role)?.member;
  if (member === undefined) {
    member = (known.at(-1)?.member ?? 0) + 1;
    await db.insertInto('members').values({ tenant, member, name: role }).execute();
    await sql`insert into carryon.state (tenant, owner) values (${tenant}, ${member})`.execute(db);
  }
  await db.insertInto('logins').values({ tenant, member, role }).execute();
  return true;
}

export async function listMembers(db: Database, tenantName?: string): Promise<Member[]> {
  const tenant = tenantName === undefined ? null : await findTenant(db, tenantName);
  const { rows } = await sql<Member>`
    select tenants.name as tenant, members.name as role, logins.role is not null as "isActive", held.*
    from carryon.members join carryon.tenants using (tenant) left join carryon.logins using (tenant, member),
      lateral (select count(*) as sessions, coalesce(sum(events), 0) as events from carryon.sessions
        where sessions.tenant = members.tenant and owner = member) as held
    where members.tenant = coalesce(${tenant}, members.tenant) order by 1, 2`.execute(db);
  return rows;
}

/**
 * Ends a role's access at once. It stays in carryon_member, which another database of the cluster may need, and which
 * gives no row to a role without a login here.
 */
export async function removeMember(db: Database, tenantName: string, role: string, withData: boolean): Promise<void> {
  const tenant = await findTenant(db, tenantName);
  const row = await db
    .selectFrom('members')
    .select('member')
    .where('tenant', '=', tenant)
    .where('name', '=', role)
    .executeTakeFirst();
  if (!row) {
    const message = `The role "${role}" is no member of "${tenantName}".`;
    throw new CarryonError('member-unknown', message, '`carryon db member list` names them.');
  }
  if (withData) await deleteOwned(db, tenant, row.member);
  for (const table of withData ? (['logins', 'members'] as const) : (['logins'] as const))
    await db.deleteFrom(table).where('tenant', '=', tenant).where('member', '=', row.member).execute();
}
