import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { storeConformance } from '@carryon/testkit/store';
import Database from 'better-sqlite3';
import { expect, it, vi } from 'vitest';
import { scratchFolder } from '../../../test-support/scratch.ts';
import { openSqliteStore } from '../src/index.ts';

const fileSystem = vi.hoisted(() => ({ type: undefined }));
vi.mock('node:fs', async (original) => {
  const fs = await original();
  return { ...fs, statfsSync: (path) => (fileSystem.type ? fileSystem : fs.statfsSync(path)) };
});

const storePath = () => join(scratchFolder(), 'data', 'store.db');

function inspect(path, read) {
  const database = new Database(path);
  try {
    return read(database);
  } finally {
    database.close();
  }
}

storeConformance('SQLite', () => {
  const path = storePath();
  return () => openSqliteStore(path);
});

it('keeps its folder, file and WAL private', async () => {
  const path = storePath();
  const store = await openSqliteStore(path);
  const folder = join(path, '..');
  const modes = readdirSync(folder).map((name) => [name, statSync(join(folder, name)).mode & 0o777]);
  expect(Object.fromEntries(modes)).toEqual({ 'store.db': 0o600, 'store.db-shm': 0o600, 'store.db-wal': 0o600 });
  expect(statSync(folder).mode & 0o777).toBe(0o700);
  await store.close();
});

it('gives every table an owner and a visibility', async () => {
  const path = storePath();
  await (await openSqliteStore(path)).close();
  const query = `select name, (select count(*) from pragma_table_info(t.name) where name in ('owner', 'visibility')) as n
    from pragma_table_list as t where type = 'table' and name not like 'sqlite_%' and name not like 'kysely_%'`;
  const tables = inspect(path, (database) => database.prepare(query).all());
  expect(tables.map(({ name }) => name)).toContain('events');
  expect(tables.filter(({ n }) => n !== 2)).toEqual([]);
});

it('refuses a store from a newer version, and leaves it as it was', async () => {
  const path = storePath();
  await (await openSqliteStore(path)).close();
  inspect(path, (database) => database.pragma('user_version = 99'));
  const before = readFileSync(path);
  await expect(openSqliteStore(path)).rejects.toMatchObject({
    code: 'store-too-new',
    remedy: expect.stringContaining('Upgrade'),
  });
  expect(readFileSync(path).equals(before)).toBe(true);
});

it('says what to do about a file that is no database', async () => {
  const path = join(scratchFolder(), 'store.db');
  writeFileSync(path, 'some other file, long enough to have a header');
  await expect(openSqliteStore(path)).rejects.toMatchObject({
    message: expect.stringContaining('not a database'),
    remedy: expect.stringContaining('doctor --fix'),
  });
});

it("waits out another process's checkpoint to empty its log", async () => {
  const path = storePath();
  const store = await openSqliteStore(path);
  // The other's checkpoint lasts for as long as this reader does.
  const reader = new Database(path).exec('begin; select * from state');
  const checkpoint = `const database = require('better-sqlite3')(process.argv[1]);
    while (database.pragma('wal_checkpoint(truncate)', { simple: true }));`;
  const other = promisify(execFile)(process.execPath, ['-e', checkpoint, path], { cwd: import.meta.dirname });
  await vi.waitUntil(() => inspect(path, (database) => database.pragma('wal_checkpoint', { simple: true })), 20_000);

  setTimeout(() => reader.close(), 1000);
  await store.purge();
  expect(statSync(`${path}-wal`).size).toBe(0);
  await other;
  await store.close();
});

it('uses a rollback journal instead of WAL on a network file system', async () => {
  const path = storePath();
  await (await openSqliteStore(path)).close();
  fileSystem.type = 0x6969;
  await (await openSqliteStore(path)).close();
  fileSystem.type = undefined;
  expect(inspect(path, (database) => database.pragma('journal_mode', { simple: true }))).toBe('delete');
});

it('purges a word from a large index, although others write between its steps', async () => {
  const path = storePath();
  const store = await openSqliteStore(path);
  let count = 0;
  const add = (...lists) => {
    const events = lists.map(() => ({ id: `e${count++}`, at: '2026-01-01T00:00:00.000Z', kind: 'prompt', text: '' }));
    const entries = new Map(events.map(({ id }, index) => [id, { terms: lists[index], length: 1, tag: 0 }]));
    const session = { id: 's', harness: 'test', project: 'shop', worktree: '/shop' };
    return store.append({ session, events, entries, tombstones: 0 });
  };
  const words = () => Array.from({ length: 1000 }, () => randomUUID().replaceAll('-', ''));
  const replace = (position) =>
    store.reviseEvents('s', [position], (event) => ({ event, entry: { terms: ['new'], length: 1, tag: 0 } }));
  // The last in the index's order, and in its one large segment.
  await add(['zzzsecret'], ...Array.from({ length: 150 }, words));
  await replace(2);
  await store.purge();
  expect(readFileSync(path).includes('zzsecret')).toBe(true);

  await replace(1);
  let pauses = 0;
  await store.purge(async () => {
    if (pauses++ === 0) for (const word of ['one', 'two', 'three']) await add([word]);
  });
  expect([pauses > 1, readFileSync(path).includes('zzsecret')]).toEqual([true, false]);
  await store.close();
});
