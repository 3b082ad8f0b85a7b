import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { overwritePage, pagesOf } from '../../../test-support/damage.ts';
import { filesHolding, madeUpToken } from '../../../test-support/secrets.ts';
import { treeOf } from '../../../test-support/tree.ts';
import { ActedSession } from './acted-session.ts';
import { Machine } from './machine.ts';

/** A session with a secret and a patch, a note and a setting, all backed up. */
function backedUp(...flags) {
  const machine = new Machine();
  const token = madeUpToken();
  const session = new ActedSession(machine).ask(`Feed the otter with ${token}`).write('app.ts', 'changed\n').exit();
  const note = machine.json(['note', 'new', 'Feeding', '--body', 'The otter eats herring.']).entry.path;
  machine.json(['config', 'set', 'handoff.share', 'false']);
  const folder = join(machine.project, 'my backup');
  machine.json(['backup', folder, ...flags]);
  const state = () => [
    machine.carryon(['export', '--all']).stdout,
    machine.json(['shield', 'list']),
    machine.json(['note', 'list']),
    machine.json(['config', 'get', 'handoff.share']),
  ];
  return { machine, token, session, note, folder, state, wipe: () => rmSync(machine.carryonHome, { recursive: true }) };
}

it('restores everything to an empty home, adds nothing twice, and leaves the backup as it was', () => {
  const { machine, token, folder, state, wipe } = backedUp();
  const [before, backup] = [state(), treeOf(folder)];
  expect(before[1].secrets).toHaveLength(1);
  expect(filesHolding(folder, token)).toEqual([]);
  expect(machine.git('status', '--short')).toBe('M app.ts');
  const paths = ['', ...readdirSync(folder, { recursive: true })].map((name) => join(folder, name));
  expect(paths.filter((path) => statSync(path).mode & 0o077)).toEqual([]);

  wipe();
  expect(machine.json(['restore', folder])).toMatchObject({ sessions: 1, events: 3, differing: [] });
  expect(machine.json(['restore', folder])).toMatchObject({ sessions: 0, events: 0, files: 0, differing: [] });
  expect([state(), treeOf(folder)]).toEqual([before, backup]);
});

it('keeps what a home already has, its key included, and still applies the old patch', () => {
  const { machine, session, folder, wipe } = backedUp();
  const [{ placeholder }] = machine.json(['shield', 'list']).secrets;
  wipe();
  machine.git('checkout', '.');
  const later = new ActedSession(machine).ask(`Paint the walrus with ${madeUpToken()}`).exit();
  machine.json(['config', 'set', 'handoff.share', 'true']);

  expect(machine.json(['restore', folder]).differing).toEqual([join(machine.carryonHome, 'config.json')]);
  expect([machine.found('otter', '--kind', 'prompt'), machine.found('walrus')]).toEqual([[session.id], [later.id]]);
  expect(machine.json(['shield', 'list']).secrets).toMatchObject([{}, { placeholder }]);
  machine.json(['replay', session.id, '--apply', '--yes']);
  expect(readFileSync(join(machine.project, 'app.ts'), 'utf8')).toBe('changed\n');
});

it('brings back a lost key, a deleted note and an expired session, but no forgotten text or session', () => {
  const { machine, session, note, folder } = backedUp();
  machine.json(['gc', '--older-than', '2100-01-01']);
  rmSync(note);
  machine.json(['forget', '--text', 'otter', '--yes']);
  rmSync(join(machine.carryonHome, 'vault/key'));

  expect(machine.json(['restore', folder]).sessions).toBe(1);
  expect(readFileSync(note, 'utf8')).toContain('The [forgotten] eats herring.');
  expect(machine.carryon(['export', '--all']).stdout).toContain('Feed the [forgotten]');
  expect(filesHolding(machine.carryonHome, 'otter')).toEqual([]);
  expect(machine.json(['shield', 'list']).secrets).toHaveLength(1);

  machine.json(['forget', '--session', session.id, '--yes']);
  expect(machine.json(['restore', folder]).sessions).toBe(0);
});

it('can leave the vault out', () => {
  const { machine, folder, wipe } = backedUp('--no-vault');
  wipe();
  expect(machine.json(['restore', folder]).events).toBe(3);
  expect(existsSync(join(folder, 'vault'))).toBe(false);
});

it('refuses a backup that is changed, incomplete, too new or no backup, before it changes anything', () => {
  const { machine, folder, wipe } = backedUp();
  wipe();
  const manifest = join(folder, 'backup.json');
  const refusalAfter = (change) => {
    change();
    const { status, stderr } = machine.carryon(['restore', folder]);
    return [status, existsSync(machine.carryonHome), stderr];
  };
  const refusal = (text) => [1, false, expect.stringContaining(text)];
  expect(refusalAfter(() => appendFileSync(join(folder, 'store.db'), 'x'))).toEqual(refusal('store.db has changed'));
  expect(refusalAfter(() => rmSync(join(folder, 'store.db')))).toEqual(refusal('lacks store.db'));
  const outside = { version: 1, createdAt: '', files: { '../app.ts': '' } };
  expect(refusalAfter(() => writeFileSync(manifest, JSON.stringify(outside)))).toEqual(refusal('lacks ../app.ts'));
  expect(refusalAfter(() => writeFileSync(manifest, '{"version": 2}'))).toEqual(refusal('Upgrade carryon'));
  expect(refusalAfter(() => rmSync(manifest))).toEqual(refusal('is not a backup'));
});

it('writes over nothing, and leaves nothing behind when the store is damaged', () => {
  const { machine, folder } = backedUp();
  expect(machine.carryon(['backup', folder]).stderr).toContain('already exists');
  expect(machine.carryon(['backup', join(machine.carryonHome, 'knowledge/b')]).status).toBe(2);
  const [store, empty] = [join(machine.carryonHome, 'store.db'), join(machine.root, 'backups')];
  mkdirSync(empty);
  overwritePage(store, pagesOf(store, 'blocks')[0]);
  expect(machine.carryon(['backup', join(empty, 'new')]).stderr).toContain('doctor --fix');
  expect(readdirSync(empty)).toEqual([]);
});
