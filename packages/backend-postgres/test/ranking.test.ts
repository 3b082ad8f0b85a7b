import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openSqliteStore } from '@carryon/backend-sqlite';
import { search } from '@carryon/memory';
import { drain, joined } from '@carryon/memory/internal/team';
import { expect, it, onTestFinished } from 'vitest';
import { withPostgres } from '../../../test-support/postgres-suite.ts';
import { scratchFolder } from '../../../test-support/scratch.ts';
import { archiveOver, logIn } from './support.ts';

const SOURCES = new URL('../../core/src/', import.meta.url);
const QUERIES = [
  'session handoff',
  'how is a baton cut to its budget',
  '"export function"',
  'byteLength clip',
  'everywhere tombstone',
  'zzz',
];
const FILTERS = [
  {},
  { project: 'p1' },
  { kinds: ['prompt'] },
  { since: new Date('2026-01-01T10:30Z'), until: new Date('2026-01-03') },
];

async function emptySqlite() {
  const store = await openSqliteStore(join(scratchFolder(), 'store.db'));
  onTestFinished(() => store.close());
  return store;
}

/** A session for each source file of the core, with an event for each line. One word is too common to be read whole. */
async function fill(archive) {
  const files = readdirSync(SOURCES, { recursive: true }).filter((name) => name.endsWith('.ts'));
  for (const [number, name] of files.entries()) {
    const events = readFileSync(new URL(name, SOURCES), 'utf8')
      .split('\n')
      .map((line, index) => ({
        id: `${name}:${index}`,
        at: new Date(Date.UTC(2026, 0, 1, number, index)).toISOString(),
        kind: index % 5 ? 'reply' : 'prompt',
        text: `${line} everywhere`,
      }));
    for (const half of [events.splice(0, 30), events])
      await archive.add({ id: name, harness: 'test', project: `p${number % 2}`, worktree: '/w' }, half);
  }
  await archive.forgetText('compaction');
}

withPostgres('ranking', (server) => {
  it("is SQLite's, hit for hit and score for score, whether written directly or drained from a spool", async () => {
    const urls = await server().createTeams({ acme: ['direct', 'drained'] });
    const [spool, direct, drained] = [await emptySqlite(), await logIn(urls.direct), await logIn(urls.drained)];
    const [local, remote] = [archiveOver(spool), archiveOver(direct.store)];
    await fill(local);
    await fill(remote);
    await drain({ archive: local, spool, key: 'server' }, drained);
    const otherMachine = archiveOver(
      joined(await emptySqlite(), { ask: (question) => question(drained.history), disarm: (value) => value }),
    );
    expect(await spool.postings('everywher', { limit: 9999 })).toSatisfy(({ length }) => length > 2000);

    let hits = 0;
    for (const query of QUERIES) {
      for (const filter of FILTERS) {
        const expected = await search(local, query, filter);
        hits += expected.hits.length;
        for (const archive of [remote, otherMachine])
          expect(await search(archive, query, filter), query).toEqual(expected);
      }
    }
    expect(hits).toBeGreaterThan(150);
  });
});
