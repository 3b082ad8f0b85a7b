import { hash } from 'node:crypto';
import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { checkSqliteStore } from '@carryon/backend-sqlite';
import { openVault } from '@carryon/shield/vault';
import { describe, expect, it } from 'vitest';
import { initShop, RELEASES } from '../../../test-support/release.ts';
import { Scratch } from '../../../test-support/scratch.ts';
import { Transcript } from '../../../test-support/transcript.ts';
import { ActedSession } from './acted-session.ts';
import { expectFinding, expectUnasked, ingestPast } from './past.ts';
import { expectAnswers, expectKnownFix, workedRepository } from './worked-repository.ts';

describe.each(readdirSync(RELEASES))('what %s wrote', (version) => {
  const fixture = (name) => join(RELEASES, version, name);
  // The first line has the format's version, and later ones may gain fields.
  const records = (text) =>
    text
      .trim()
      .split('\n')
      .slice(1)
      .map((line) => JSON.parse(line));
  const expectArchive = (scratch) =>
    expect(records(scratch.carryon(['export', '--all']).stdout)).toMatchObject(
      records(readFileSync(fixture('export.jsonl'), 'utf8')),
    );

  function clone({ withHome = true } = {}) {
    const scratch = new Scratch();
    initShop(scratch.project, scratch.env);
    cpSync(fixture('repository'), join(scratch.project, '.carryon'), { recursive: true });
    if (withHome) cpSync(fixture('home'), scratch.carryonHome, { recursive: true });
    return scratch;
  }

  function expectPatch(scratch, id) {
    scratch.json(['replay', id, '--apply', '--yes']);
    expect(readFileSync(join(scratch.project, 'feeder.ts'), 'utf8')).toContain('portions = 3');
  }

  it('opens as a store: events, the index, handoffs, receipts and patches', () => {
    const scratch = clone();
    expectArchive(scratch);
    expect(checkSqliteStore(join(scratch.carryonHome, 'store.db'))).toEqual([]);
    expect(scratch.json(['search', 'painting walruses']).hits).toMatchObject([{ sessionId: 'third' }]);
    expect(scratch.carryon(['replay', '--session', 'first', '--print']).stdout).toContain('Oil the hinge');
    expectPatch(scratch, 'first');
  });

  it.each(['store.db.forgotten', 'store.db'])('keeps what was forgotten out, also without %s', (lost) => {
    const scratch = clone();
    rmSync(join(scratch.carryonHome, lost));
    const saved = (id) =>
      new Transcript(id, { cwd: scratch.project }).user('Brush the quagga').save(join(scratch.root, `${id}.jsonl`));
    scratch.json(['ingest', saved('forgotten'), saved('new')]);
    expect(scratch.json(['search', 'brush']).hits).toMatchObject([
      { sessionId: 'new', snippet: 'Brush the [forgotten]' },
    ]);
  });

  it('answers for the sessions in it and for new ones together', () => {
    const scratch = clone();
    expect(scratch.json(['digest', '--since', '2020']).sessions.map(({ id }) => id)).toContain('first');
    expect(scratch.json(['sessions', '--until', '2020']).sessions).toEqual([]);
    expectAnswers(scratch, workedRepository(scratch));
    expectKnownFix(scratch);
  });

  it('is found by a typo, a cut word or a paste, and is recalled', () => {
    const scratch = clone();
    const found = ['ottres', 'porti', 'Signed in with {{'].map((query) => scratch.json(['search', query]).hits[0]);
    expect(found).toMatchObject([
      { sessionId: 'first', snippet: expect.stringContaining('otters') },
      { sessionId: 'first', snippet: expect.stringContaining('portions') },
      { sessionId: 'first', kind: 'result', exact: true },
    ]);
    const prompt = 'Remember when we painted the walrus?';
    expect(new ActedSession(scratch).hook('UserPromptSubmit', { prompt })).toContain('Paint the walrus');
  });

  it('takes new sessions that are found, and spoken of unasked', () => {
    const scratch = clone();
    ingestPast(scratch);
    expectFinding(scratch);
    expectUnasked(scratch);
  });

  it('opens as a vault, and as settings', () => {
    const scratch = clone();
    const [placeholder, digest] = readFileSync(fixture('secret.txt'), 'utf8').trim().split(' ');
    const vault = openVault(join(scratch.carryonHome, 'vault'));
    const { value } = vault.get(vault.projects()[0], placeholder);
    expect([hash('sha256', value), scratch.carryon(['shield', 'mask'], { input: value }).stdout]).toEqual([
      digest,
      placeholder,
    ]);
    expect(scratch.json(['shield', 'list']).secrets).toMatchObject([{ placeholder, grants: ['curl'] }]);
    expect(scratch.carryon(['config', 'get', 'baton.bytes']).stdout).toBe('6000\n');
  });

  it('opens as notes and plans', () => {
    const scratch = clone();
    const titles = scratch.json(['note', 'list']).entries.map(({ title }) => title);
    expect(titles.sort()).toEqual(['Feed by timer', 'Otters eat herring', 'Wash your hands']);
    expect(scratch.carryon(['plan', 'show', 'rebuild']).stdout).toMatch(/\[x\].*Drain it.*\[ \].*Tile it/s);
    expect(scratch.carryon(['plan', 'show', 'rebuild', '--log']).stdout).toContain('It leaked');
  });

  it('opens as a shared handoff, and as an export', () => {
    const scratch = clone({ withHome: false });
    expect(scratch.carryon(['replay', 'first', '--print']).stdout).toContain('Oil the hinge');
    expectPatch(scratch, 'first');
    scratch.json(['import', fixture('export.jsonl')]);
    expectArchive(scratch);
  });

  it('opens as a backup', () => {
    const scratch = clone({ withHome: false });
    scratch.json(['restore', fixture('home')]);
    expectArchive(scratch);
  });
});
