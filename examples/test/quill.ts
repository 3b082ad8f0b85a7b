import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { JsonFile } from '@carryon/adapter-kit/node';
import Database from 'better-sqlite3';
import { onTestFinished } from 'vitest';

/** Does what Quill does: it keeps sessions in a database that stays open, and runs the hooks in its settings. */
export class Quill {
  readonly folder: string;
  readonly path: string;
  readonly db: Database.Database;
  now = Date.now() - 600_000;

  constructor(readonly scratch) {
    this.folder = join(scratch.home, '.quill');
    this.path = join(this.folder, 'quill.db');
    mkdirSync(this.folder);
    this.db = new Database(this.path);
    onTestFinished(() => void this.db.close());
    this.db.pragma('journal_mode = wal');
    this.db.exec(`create table sessions (id text primary key, cwd, updated);
      create table parts (id integer primary key autoincrement, session, at, kind, text, output)`);
  }

  /** Returns the new row's id. */
  add(session, kind, text, cwd = this.scratch.project) {
    this.db.prepare('insert or ignore into sessions values (?, ?, 0)').run(session, cwd);
    const sql = 'insert into parts (session, at, kind, text) values (?, ?, ?, ?)';
    return this.change(session, sql, session, this.now + 1, kind, text).lastInsertRowid;
  }

  change(session, sql, ...values) {
    this.db.prepare('update sessions set updated = ? where id = ?').run(++this.now, session);
    return this.db.prepare(sql).run(...values);
  }

  /** The answer of the last hook for an event. Each runs in a shell of its own. */
  hook(event, session, fields = {}) {
    const { run } = new JsonFile(join(this.folder, 'settings.json')).at(['hooks', event]).at(-1);
    const { project: cwd, env } = this.scratch;
    const input = JSON.stringify({ event, session, cwd, ...fields });
    const { stdout, stderr } = spawnSync('/bin/sh', ['-c', `${run}; true`], { cwd, env, input, encoding: 'utf8' });
    if (!stdout) throw new Error(stderr);
    return JSON.parse(stdout);
  }
}
