import type { Scope, Session, Store } from '@carryon/core';
import type { Kysely, Selectable } from 'kysely';
import type { Connection } from './connection.ts';
import type { Tables } from './tables.ts';

export const NO_LIMIT = 2 ** 31 - 1;

export const iso = (ms: number) => new Date(ms).toISOString();
/** Sorts after every text that starts with `prefix`, so a prefix search is a range on an index. */
export const pastPrefix = (prefix: string) => `${prefix}\u{10ffff}`;

export function toSession(row: Selectable<Tables['sessions']>): Session {
  const { id, harness, project, worktree, events, prompts } = row;
  return {
    id,
    harness,
    project,
    worktree,
    events,
    prompts,
    cwd: row.cwd ?? undefined,
    branch: row.branch ?? undefined,
    title: row.title ?? undefined,
    headless: row.headless === 1,
    startedAt: iso(row.started_at),
    updatedAt: iso(row.updated_at),
  };
}

export async function sessionKey(db: Kysely<Tables>, id: string): Promise<number | undefined> {
  return (await db.selectFrom('sessions').select('key').where('id', '=', id).executeTakeFirst())?.key;
}

export async function sessionsById({ db, among }: Connection, ids: string[]): Promise<Map<string, Session>> {
  const rows = await db.selectFrom('sessions').selectAll().where(among('id', ids)).execute();
  return new Map(rows.map((row) => [row.id, toSession(row)]));
}

export function sessionsIn(db: Kysely<Tables>, { project, sessionId, harness }: Scope) {
  let query = db.selectFrom('sessions');
  if (project !== undefined) query = query.where('project', '=', project);
  if (sessionId !== undefined) query = query.where('id', '=', sessionId);
  if (harness !== undefined) query = query.where('harness', '=', harness);
  return query;
}

/** The query behind `Store.sessions`. */
export function sessionsLike(db: Kysely<Tables>, filter: Parameters<Store['sessions']>[0] = {}) {
  const { project, worktree, idPrefix, prompted, limit = NO_LIMIT } = filter;
  let query = db.selectFrom('sessions').selectAll();
  if (project) query = query.where('project', '=', project);
  if (worktree) query = query.where('worktree', '=', worktree);
  if (idPrefix) query = query.where('id', '>=', idPrefix).where('id', '<', pastPrefix(idPrefix));
  if (prompted) query = query.where('prompts', '>', 0);
  return query.orderBy('updated_at', 'desc').orderBy('key', 'desc').limit(limit);
}
