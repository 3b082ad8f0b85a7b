import { type Kysely, type Migration, sql } from 'kysely';

const OWNED = 'owner integer not null default 0, visibility integer not null default 0';

function statements(...all: string[]): Migration {
  return {
    async up(db: Kysely<unknown>) {
      for (const statement of all) await sql.raw(statement).execute(db);
    },
  };
}

/** In order. One that has been released never changes: add another. */
export const MIGRATIONS: Record<string, Migration> = {
  '001-archive': statements(
    `create table sources (path text primary key, session_id text not null, version integer not null,
       cursor text not null,
       damaged integer not null, unknown integer not null, unfinished integer not null,
       read_at integer not null, ${OWNED}) strict`,
    'create index sources_by_session on sources (session_id)',

    `create table sessions (key integer primary key, id text not null unique, harness text not null,
       project text not null, worktree text not null, cwd text, branch text, title text, headless integer not null,
       started_at integer not null, updated_at integer not null, events integer not null, prompts integer not null,
       ${OWNED}) strict`,
    'create index sessions_by_project on sessions (project, updated_at)',
    'create index sessions_by_worktree on sessions (worktree, updated_at)',

    `create table blocks (key integer primary key, session integer not null, count integer not null,
       length integer not null, ${OWNED}, data blob not null) strict`,
    'create index blocks_by_session on blocks (session)',

    `create table events (position integer primary key autoincrement, id text not null unique,
       session integer not null, kind text not null, block integer not null, slot integer not null, ${OWNED}) strict`,
    'create index events_by_session on events (session)',

    `create table handoffs (session_id text primary key, ${OWNED}, data blob not null) strict`,

    `create table receipts (key integer primary key, from_session text not null, to_session text not null,
       ${OWNED}, body text not null) strict`,
    'create index receipts_by_origin on receipts (from_session)',
    'create index receipts_by_receiver on receipts (to_session)',

    `create table runs (session_id text primary key, worktree text not null, started_at integer not null,
       ${OWNED}, body text not null) strict`,
    'create index runs_by_worktree on runs (worktree, started_at)',

    `create table worktrees (path text primary key, ${OWNED}, body text not null) strict`,
  ),
};
