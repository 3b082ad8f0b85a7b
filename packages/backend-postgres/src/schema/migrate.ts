import { CarryonError } from '@carryon/core';
import { sql } from 'kysely';
import type { Database } from '../driver.ts';
import { pgvectorSchema } from '../vectors.ts';
import { ARCHIVE_MIGRATION } from './001-archive.ts';

/** In order. One that has been released never changes: add another. */
const MIGRATIONS = [ARCHIVE_MIGRATION];
export const FORMAT = MIGRATIONS.length;

/** Nobody logs in as these. They belong to the whole cluster, so another database may have them already. */
const ROLES = ['carryon_member', 'carryon_counter', 'carryon_auditor'];
const ADMINISTRATION_LOCK = 0x63617272796f;

/** Makes administrators take turns until the transaction ends, which also holds behind a pooler. */
export async function takeTurn(db: Database): Promise<void> {
  await sql`select pg_advisory_xact_lock(${ADMINISTRATION_LOCK})`.execute(db);
}

/** 0 if nothing has been set up. The caller needs the right to use the schema. */
export async function readFormat(db: Database): Promise<number> {
  // A query of the catalogue, unlike to_regproc, sees what was committed while we waited for our turn.
  const found = await sql`select from pg_proc join pg_namespace on pg_namespace.oid = pronamespace
    where nspname = 'carryon' and proname = 'format'`.execute(db);
  if (found.rows.length === 0) return 0;
  return (await sql<{ format: number }>`select carryon.format()`.execute(db)).rows[0]?.format ?? 0;
}

export function checkFormat(format: number, server: string): void {
  if (format === FORMAT) return;
  const formats = `(format ${format}; this carryon uses ${FORMAT})`;
  if (format > FORMAT) {
    const remedy = 'Upgrade carryon. The database has not been changed.';
    throw new CarryonError('schema-too-new', `The schema at ${server} is too new ${formats}.`, remedy);
  }
  const state = format === 0 ? 'has not been set up' : 'is too old';
  const remedy = 'Have its administrator run `carryon db migrate`.';
  throw new CarryonError('schema-too-old', `The schema at ${server} ${state} ${formats}.`, remedy);
}

/** Brings the schema up to date, inside a transaction that has its turn. Returns the format that it had. */
export async function migrate(db: Database, server: string): Promise<number> {
  const from = await readFormat(db);
  if (from > FORMAT) checkFormat(from, server);
  if (from < FORMAT) {
    for (const role of ROLES) await createRole(db, role);
    await sql`create schema if not exists carryon; set local search_path = carryon`.execute(db);
    // Whoever runs it, the tables are to have one owner.
    await sql`select set_config('role', pg_get_userbyid(nspowner), true) from pg_namespace where nspname = 'carryon'`.execute(
      db,
    );
    for (const migration of MIGRATIONS.slice(from)) await sql.raw(migration).execute(db);
    await sql`create or replace function carryon.format() returns integer language sql stable
      return ${sql.lit(FORMAT)}`.execute(db);
    await sql`reset role; set local search_path to default`.execute(db);
  }
  await sql`do $$ begin
    if exists (select from pg_available_extensions where name = 'vector') then create extension if not exists vector; end if;
    exception when insufficient_privilege or invalid_schema_name then null;
  end $$`.execute(db);
  // Some hosts keep extensions in a schema that only their own roles may use.
  const schema = await pgvectorSchema(db);
  if (schema && schema !== 'public') await sql`grant usage on schema ${sql.id(schema)} to carryon_member`.execute(db);
  return from;
}

async function createRole(db: Database, role: string): Promise<void> {
  await sql`do $$ begin
    if to_regrole(${sql.lit(role)}) is null then create role ${sql.id(role)} nologin; end if;
    exception when duplicate_object or unique_violation then null;
  end $$`.execute(db);
  // To hand a function to a role, an administrator who is no superuser must be one of its members.
  if (role === 'carryon_member') return;
  // The administrator is named, since a grant to `current_user` crashes some of Supabase's servers.
  await sql`do $$ begin
    if not pg_has_role(${sql.lit(role)}, 'usage') then execute format('grant %I to %I', ${sql.lit(role)}, current_user); end if;
  end $$`.execute(db);
}
