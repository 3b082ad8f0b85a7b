/** opencode's SQLite database. It also holds credentials, so no table is read but `session`, `message` and `part`. */
import type { SessionDatabase } from '@carryon/adapter-kit/node';
import Database from 'better-sqlite3';
import { parsed, type Rows } from './rows.ts';
import { readSession } from './session.ts';

type Row = { id: string; data: string };
type Session = Record<'id' | 'directory', string> & Record<'parent_id' | 'permission' | 'revert', string | null>;

// A session's own time is not kept up while a step runs. No index covers the other times, but only its last message
// is looked at.
const CHANGES = `
  with latest as (
    select id, parent_id, time_updated,
      (select id from message where session_id = session.id order by time_created desc, id desc limit 1) as message
    from session)
  select id, parent_id as parent, max(time_updated,
    coalesce((select time_updated from message where id = latest.message), 0),
    coalesce((select max(time_updated) from part where message_id = latest.message), 0)) as changedAt
  from latest`;

const open = (path: string) => new Database(path, { readonly: true });

export function isDatabase(path: string): boolean {
  let database: Database.Database | undefined;
  try {
    database = open(path);
    database.prepare(CHANGES);
    return true;
  } catch {
    return false;
  } finally {
    database?.close();
  }
}

export function openDatabase(path: string): SessionDatabase {
  const database = open(path);
  const changes = database.prepare<[], { id: string; parent: string | null; changedAt: number }>(CHANGES);
  const session = database.prepare<[string], Session>(
    'select id, parent_id, directory, permission, revert from session where id = ?',
  );
  const messages = database.prepare<[string], Row>(
    'select id, data from message where session_id = ? order by time_created, id',
  );
  const parts = database.prepare<[string], Row>('select id, data from part where message_id = ? order by id');
  const whole = ({ id, data }: Row) => ({ ...Object(parsed(data)), id });
  const rows: Rows = {
    session(id) {
      const row = session.get(id);
      return row && { ...row, parentID: row.parent_id, permission: parsed(row.permission), revert: parsed(row.revert) };
    },
    messages: (sessionId) => messages.all(sessionId).map(whole),
    parts: (_, messageId) => parts.all(messageId).map(whole),
  };
  return {
    changedSince(time) {
      const all = changes.all();
      const parents = new Map(all.map(({ id, parent }) => [id, parent]));
      const changed = new Map<string, number>();
      // A subagent's change is its main session's.
      for (const { id, changedAt } of all.filter((each) => each.changedAt >= time)) {
        const line = new Set([id]);
        for (const each of line) line.add(parents.get(each) ?? each);
        const root = [...line].findLast((each) => parents.has(each)) ?? id;
        changed.set(root, Math.max(changedAt, changed.get(root) ?? 0));
      }
      return [...changed].map(([id, changedAt]) => ({ id, changedAt }));
    },
    // In one transaction, so that opencode's writes meanwhile do not show.
    read: database.transaction((id: string) => readSession(rows, id)),
    close: () => database.close(),
  };
}
