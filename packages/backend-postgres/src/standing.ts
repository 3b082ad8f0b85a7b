import { CarryonError } from '@carryon/core';
import { sql } from 'kysely';
import type { Database } from './driver.ts';

/** What the catalogue says of a role, which anyone may read. */
export interface Standing {
  role: string;
  canLogIn: boolean;
  hasSchema: boolean;
  usesSchema: boolean;
  /** It owns the schema, or is a superuser. */
  administers: boolean;
  /** It, or a role that it can become, is not held by row-level security, or can read the server's files. */
  bypasses: boolean;
}

/** Of the role that logged in, by default. Undefined if there is no such role. */
export async function standingOf(db: Database, role?: string): Promise<Standing | undefined> {
  const { rows } = await sql<Standing>`
    select me.rolname as role, me.rolcanlogin as "canLogIn", schema.oid is not null as "hasSchema",
      coalesce(has_schema_privilege(me.oid, schema.oid, 'usage'), false) as "usesSchema",
      me.rolsuper or coalesce(pg_has_role(me.oid, nspowner, 'usage'), false) as administers,
      exists (select from pg_roles other
        where (other.rolsuper or other.rolbypassrls or other.rolreplication or other.oid = nspowner
          -- Before PostgreSQL 16, a role that can create roles can also join any.
          or (other.rolcreaterole and current_setting('server_version_num')::integer < 160000)
          or other.rolname in ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program'))
        and pg_has_role(me.oid, other.oid, 'member')) as bypasses
    from pg_roles me left join pg_namespace schema on nspname = 'carryon'
    where me.rolname = coalesce(${role ?? null}, session_user)`.execute(db);
  return rows[0];
}

export function bypassError(role: string): CarryonError {
  return new CarryonError(
    'role-bypasses-security',
    `The role "${role}" bypasses row-level security, so it cannot be a member: nothing would keep it to one tenant.`,
    "Use a plain login role: not the schema's owner, and without SUPERUSER, BYPASSRLS, REPLICATION or CREATEROLE.",
  );
}

export function noTenantError(server: string): CarryonError {
  return new CarryonError(
    'role-has-no-tenant',
    `The role of ${server} belongs to no tenant.`,
    'Have the administrator run `carryon db member add TENANT ROLE`.',
  );
}
