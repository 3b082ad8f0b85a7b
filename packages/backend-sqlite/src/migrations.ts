import { type Kysely, type Migration, sql } from 'kysely';

const OWNED = 'owner integer not null default 0, visibility integer not null default 0';

function statements(...all: string[]): Migration {
  return {
    async up(db: Kysely<unknown>) {
      for (const statement of all) await sql.raw(statement).execute(db);
    },
  };
}

function counting(name: string, write: string, session: string): string {
  return `create trigger ${name} after ${write} begin update sessions set records = records + 1 where ${session}; end`;
}

/** In order. One that has been released never changes: add another. */
export const MIGRATIONS: Record<string, Migration> = {
  '001-archive': statements(
    `create table sources (path text primary key, session_id text not null, version integer not null,
       cursor text not null,
       damaged integer not null, unknown integer not null, unfinished integer not null,
       read_at integer not null, ${OWNED}) strict`,
    'create index sources_by_session on sources (session_id)',

    `create table sessions (key integer primary key autoincrement, id text not null unique, harness text not null,
       project text not null, worktree text not null, cwd text, branch text, title text, headless integer not null,
       started_at integer not null, updated_at integer not null, events integer not null, prompts integer not null,
       length integer not null, embedded integer not null default 0, revision integer not null default 0,
       ${OWNED}) strict`,
    'create index sessions_by_project on sessions (project, updated_at)',
    'create index sessions_by_worktree on sessions (worktree, updated_at)',

    `create table blocks (key integer primary key, ${OWNED}, data blob not null) strict`,

    `create table events (key integer primary key, id text not null unique, kind text not null,
       at integer not null, length integer not null, ${OWNED}) strict`,

    // Terms arrive ready made, so FTS5 only splits them at spaces and keeps which rows hold each.
    `create virtual table terms using fts5 (list, content = '', contentless_delete = 1, detail = none,
       tokenize = "ascii tokenchars '_'")`,
    // Merging less often than by default rewrites each term fewer times, and costs a search a few more look-ups.
    "insert into terms (terms, rank) values ('automerge', 12)",

    `create table vectors (key integer primary key, ${OWNED}, vector blob not null) strict`,

    `create table handoffs (session_id text primary key, ${OWNED}, data blob not null) strict`,

    `create table receipts (key integer primary key, from_session text not null, to_session text not null,
       ${OWNED}, body text not null) strict`,
    'create index receipts_by_origin on receipts (from_session)',
    'create index receipts_by_receiver on receipts (to_session)',

    `create table recalls (key integer primary key, session_id text, ${OWNED}, body text not null) strict`,
    'create index recalls_by_session on recalls (session_id)',

    `create table tombstones (key integer primary key, ${OWNED}, body text not null) strict`,

    `create table state (unpurged integer not null, vector_model text, ${OWNED}) strict`,
    'insert into state (unpurged) values (0)',

    `create table runs (session_id text primary key, worktree text not null, started_at integer not null,
       ${OWNED}, body text not null) strict`,
    'create index runs_by_worktree on runs (worktree, started_at)',

    `create table worktrees (path text primary key, ${OWNED}, body text not null) strict`,
  ),

  '002-spool': statements(
    'alter table sessions add column records integer not null default 0',
    `create table sent (session integer not null references sessions on delete cascade, server text not null,
       events integer not null, records integer not null, revision integer not null, ${OWNED},
       primary key (session, server)) strict`,
    `create table servers (server text primary key, local integer not null, remote integer not null, ${OWNED}) strict`,
    // Triggers, so that no write can go uncounted, whichever process makes it.
    counting(
      'session_changed',
      `update of project, worktree, cwd, branch, title on sessions
         when (old.project, old.worktree, old.cwd, old.branch, old.title)
         is not (new.project, new.worktree, new.cwd, new.branch, new.title)`,
      'key = new.key',
    ),
    counting('handoff_added', 'insert on handoffs', 'id = new.session_id'),
    counting('handoff_changed', 'update on handoffs', 'id = new.session_id'),
    counting('receipt_added', 'insert on receipts', 'id = new.to_session'),
    counting('receipt_changed', 'update on receipts', 'id = new.to_session'),
  ),
};
