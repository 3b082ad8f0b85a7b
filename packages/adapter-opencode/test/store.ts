import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Database from 'better-sqlite3';
import { onTestFinished } from 'vitest';
import { scratchFolder } from '../../../test-support/scratch.ts';

const TABLES = `
  create table session (id text primary key, parent_id text, directory text, permission text, revert text, time_updated integer);
  create table message (id text primary key, session_id text, time_created integer, time_updated integer, data text);
  create table part (id text primary key, message_id text, session_id text, time_updated integer, data text);`;

export const text = (words, more = {}) => ({ type: 'text', text: words, ...more });
export const tool = (name, input, state = {}) => ({
  type: 'tool',
  tool: name,
  state: { status: 'error' in state ? 'error' : 'completed', input, ...state },
});

/** opencode's data folder, with its database held open as opencode holds it. */
export class Store {
  readonly env = { XDG_DATA_HOME: scratchFolder() };
  readonly folder = join(this.env.XDG_DATA_HOME, 'opencode');
  readonly path = join(this.folder, 'opencode.db');
  readonly database;
  now = Date.parse('2026-03-01');

  constructor() {
    mkdirSync(this.folder);
    this.database = new Database(this.path);
    this.database.pragma('journal_mode = wal');
    this.database.exec(TABLES);
    onTestFinished(() => void this.database.close());
  }

  session(id, { parent = null, permission = null } = {}) {
    this.database
      .prepare('insert into session values (?, ?, ?, ?, null, ?)')
      .run(id, parent, '/shop', JSON.stringify(permission), this.now);
    const add = (role, parts, more) => {
      const created = ++this.now;
      const message = { role, time: { created, ...(role === 'assistant' && { completed: created }) }, ...more };
      this.database
        .prepare('insert into message values (?, ?, ?, ?, ?)')
        .run(`msg_${created}`, id, created, created, JSON.stringify(message));
      for (const [index, part] of parts.entries())
        this.database
          .prepare('insert into part values (?, ?, ?, ?, ?)')
          .run(
            `prt_${created}${index}`,
            `msg_${created}`,
            id,
            created,
            typeof part === 'string' ? part : JSON.stringify(part),
          );
      return session;
    };
    const session = {
      user: (...parts) => add('user', parts),
      model: (parts, more) => add('assistant', parts, more),
    };
    return session;
  }

  /** Writes the same rows as files, in the layout of version 1.1 or in the one before it. */
  saveAsFiles(isOldest, encode = String) {
    const root = join(this.folder, isOldest ? 'project/shop/storage/session' : 'storage');
    const save = (path, row) => {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path, '..', `${row.id}.json`), encode(JSON.stringify(row, null, 2)));
    };
    const all = (table) => this.database.prepare(`select * from ${table}`).all();
    for (const { id, parent_id, directory } of all('session'))
      save(isOldest ? 'info/_' : 'session/abc/_', { id, directory, parentID: parent_id ?? undefined });
    for (const { id, session_id, data } of all('message')) save(`message/${session_id}/_`, { id, ...JSON.parse(data) });
    for (const { id, session_id, message_id, data } of all('part'))
      save(`part/${isOldest ? session_id : ''}/${message_id}/_`, { id, ...JSON.parse(data) });
    return join(root, isOldest ? 'info' : 'session/abc');
  }
}
