/** The JSON files, one for each row, that opencode wrote until it had a database. It does not always import them. */
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { SessionDatabase } from '@carryon/adapter-kit/node';
import { parsed, type Rows, SessionRow } from './rows.ts';
import { readSession } from './session.ts';

export const isSessionFile = (path: string) => /[\\/]session[\\/][^\\/]+[\\/]ses_\w+\.json$/.test(path);

const rowAt = (path: string) => (existsSync(path) ? parsed(new TextDecoder().decode(readFileSync(path))) : undefined);

/** A row's name is its id, and ids sort by time. */
function rowsIn(folder: string): unknown[] {
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.json')) : [];
  return names.sort().map((name) => rowAt(join(folder, name)));
}

/** The session in `storage/session/PROJECT/ID.json`, or in the oldest layout's `storage/session/info/ID.json`. */
export function openFiles(path: string): SessionDatabase {
  const folder = dirname(path);
  const isOldest = basename(folder) === 'info';
  const storage = isOldest ? dirname(folder) : dirname(dirname(folder));
  const rows: Rows = {
    session: (id) => rowAt(join(folder, `${id}.json`)),
    messages: (sessionId) => rowsIn(join(storage, 'message', sessionId)),
    parts: (sessionId, messageId) => rowsIn(join(storage, 'part', isOldest ? sessionId : '', messageId)),
  };
  const id = basename(path, '.json');
  // A subagent is read with the session that started it.
  const isSubagent = SessionRow.safeParse(rows.session(id)).data?.parentID !== undefined;
  return {
    changedSince: () => (isSubagent ? [] : [{ id, changedAt: statSync(path).mtimeMs }]),
    read: () => readSession(rows, id),
    close() {},
  };
}
