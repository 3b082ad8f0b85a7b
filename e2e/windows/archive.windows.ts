import assert from 'node:assert/strict';
import { closeSync, openSync, readdirSync, watch, writeSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { filesHolding, madeUpToken } from '../../test-support/secrets.ts';
import { CLI, Machine, until } from './machine.ts';

const sessionsOf = ({ hits }) => [...new Set(hits.map(({ sessionId }) => sessionId))];

test('ingests, searches and replays a project as one, however its drive and folders are spelled', async (t) => {
  const machine = new Machine(t);
  const token = madeUpToken();
  const lower = machine.project.toLowerCase();
  const file = machine.write('src/Cart.ts', 'export const total = 1;\r\n');
  const { id, fields } = machine.session((transcript) => {
    transcript.user(`Round the basket's total, and log in with ${token}`);
    transcript.edit(file).edit(file.replace('D:', 'd:').replaceAll('\\', '/')).reply('The total is rounded.');
  }, lower);
  assert.equal((await machine.json(['ingest'])).sessions, 1);
  assert.equal((await machine.json(['ingest', fields.transcript_path.toUpperCase()])).events, 0);

  const found = await machine.json(['search', 'basket'], { cwd: machine.project.toUpperCase() });
  assert.deepEqual(sessionsOf(found), [id]);
  assert.match(found.hits[0].snippet, /\{\{GITHUB_TOKEN_\w{8}\}\}/);
  assert.deepEqual(sessionsOf(await machine.json(['search', 'cart', '--file', 'src/cart.ts'])), [id]);
  assert.deepEqual(filesHolding(machine.data, token), []);

  const { stdout: baton } = await machine.carryon(['replay', '--session', id, '--print']);
  assert.match(baton, /Round the basket's total/);
  assert.deepEqual(baton.match(/^- \S*Cart\.ts$/gim), ['- src\\Cart.ts'], baton);
});

test('leaves out an excluded folder in any letter case, also once it is gone', async (t) => {
  const machine = new Machine(t);
  const settings = { memory: { exclude: ['~/private'] } };
  machine.write(join(machine.home, 'AppData/Roaming/carryon/Config/config.json'), JSON.stringify(settings));
  const present = dirname(machine.write(join(machine.home, 'Private/Diary/a.txt'), ''));
  const folders = [present, join(machine.home, 'PRIVATE/Gone'), machine.project];
  const sessions = folders.map((cwd) => machine.session((transcript) => transcript.user('Count the walruses'), cwd));
  await machine.json(['ingest']);
  assert.deepEqual(sessionsOf(await machine.json(['search', 'walruses', '--all'])), [sessions[2].id]);
});

test("keeps notes, and restores them and the archive from another drive on another user's machine", async (t) => {
  const [machine, other] = [new Machine(t), new Machine(t)];
  const { id } = machine.session((transcript) => transcript.user('Rename the invoices table'));
  await machine.json(['ingest']);
  const draft = machine.write('draft.md', '\uFEFF---\r\ntags: [database]\r\n---\r\nStop the worker first.\r\n');
  await machine.json(['note', 'new', 'Deadlock: why? <a|b>', '--file', draft]);
  await machine.json(['note', 'new', 'CON', '--scope', 'team', '--body', 'A title that names a device.']);
  const backup = join(dirname(machine.project), 'Backup');
  await machine.json(['backup', backup]);

  const there = { cwd: machine.project };
  await other.json(['restore', backup]);
  const { entries } = await other.json(['note', 'list'], there);
  assert.deepEqual(entries.map(({ title, tags }) => [title, tags]).sort(), [
    ['CON', []],
    ['Deadlock: why? <a|b>', ['database']],
  ]);
  assert.deepEqual(sessionsOf(await other.json(['search', 'invoices'], there)), [id]);
});

test('replaces a file once its reader has closed it, and says so if that never happens', async (t) => {
  const machine = new Machine(t);
  const config = machine.write(join(machine.home, 'AppData/Roaming/carryon/Config/config.json'), '{}\r\n');
  const reader = openSync(config, 'r');
  const refused = await machine.carryon(['config', 'set', 'guard.agents', 'true']);
  assert.match(refused.stderr, /config\.json is open in another program/);
  assert.deepEqual(
    [refused.status, machine.read(config), readdirSync(dirname(config))],
    [1, '{}\r\n', ['config.json']],
  );

  const setting = machine.carryon(['config', 'set', 'guard.agents', 'true']);
  // A second draft shows that the first has been refused.
  const drafts = new Set();
  const watcher = watch(dirname(config), (_, name) => name?.startsWith('config.json.') && drafts.add(name));
  await until(() => drafts.size > 1).finally(() => watcher.close());
  closeSync(reader);
  assert.equal((await setting).status, 0);
  assert.deepEqual(JSON.parse(machine.read(config)).guard, { agents: true });
});

test('recovers a damaged store, but not while it is open', async (t) => {
  const machine = new Machine(t);
  const { id } = machine.session((transcript) => transcript.user('Rename the invoices table'));
  await machine.json(['install', 'claude', '--yes']);
  const path = join(machine.data, 'store.db');
  const holder = createRequire(CLI)('better-sqlite3')(path);
  const page = holder.prepare("select pageno from dbstat where name = 'sessions'").pluck().get();
  const file = openSync(path, 'r+');
  writeSync(file, Buffer.alloc(4096), 0, 4096, (page - 1) * 4096);
  closeSync(file);

  assert.match((await machine.carryon(['doctor', '--fix'])).stdout, /store\.db is open in another program/);
  holder.close();
  assert.equal((await machine.json(['doctor', '--fix'])).ok, true);
  assert.deepEqual(sessionsOf(await machine.json(['search', 'invoices'])), [id]);
});
