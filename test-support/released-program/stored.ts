import { match, ok, deepStrictEqual as same } from 'node:assert';
import { resolve } from 'node:path';
import { Administration, completeUrl } from '@carryon/backend-postgres';
import { addressOf, eventKey, SqlStore } from '@carryon/backend-sql';
import { checkSqliteStore, copySqliteStore, openSqliteStore, salvageSqliteStore } from '@carryon/backend-sqlite';
import { IMPORTERS, isStore } from '@carryon/importers';
import * as memory from '@carryon/memory';
import * as knowledge from '@carryon/memory/knowledge';
import { createShield } from '@carryon/shield';
import { EmptyImporter, ForwardingSpool, LetterEmbedder } from './ports.ts';
import { all, events, TASK, token } from './sample.ts';

const place = { project: 'shop', worktree: '/shop' };
const shield = createShield({ key: 'k' });
const mask: memory.Mask = (value) => shield.maskJson(value).value;

async function openArchive(path: string) {
  const store = new ForwardingSpool(await openSqliteStore(path));
  return new memory.Archive({ store, maskFor: () => mask, placeOf: async () => place });
}

export async function useMemory(): Promise<void> {
  const archive = await openArchive('archive.db');
  const { store } = archive;
  const facts = { id: 'first', harness: 'mine', ...place };
  same([await archive.add(facts, events), await archive.add(facts, events)], [4, 0]);
  same((await memory.search(archive, 'leaky bucket', { kinds: ['reply'], limit: 3 })).hits[0]?.id, 'e4');
  const recalled = await memory.recall(archive, 'What did we say about the leaky bucket last time?', {
    ...place,
    sessionId: 'next',
  });
  same(recalled[0]?.sessionId, 'first');
  same((await memory.foldSession(store, 'first')).state.goal?.text, TASK);
  same((await memory.digest(archive, place)).sessions[0]?.goal, TASK);
  same((await memory.timeline(archive, { project: 'shop' })).length, 1);
  same(await memory.findKnownFix(archive, 'Error: unheard of', { place, sessionId: 'next' }), undefined);

  const [event, session] = [await memory.lookUp(store, 'e2'), await store.session('first')];
  ok('kind' in event && session);
  same((await memory.surroundings(archive, event, session, 1)).before[0]?.id, 'e1');
  const embedder = new LetterEmbedder();
  ok((await memory.embedArchive(archive, embedder)) > 0);
  ok((await memory.search(archive, 'throttle', { embedder })).hits.length > 0);

  const lines = await all(memory.exportJsonLines(archive, [session]));
  ok(!lines.join().includes(token) && memory.ExportLine.parse(JSON.parse(lines[0] ?? '')));
  match((await all(memory.exportMarkdown(archive, [session]))).join(''), /leaky bucket/);
  const other = await openArchive('other.db');
  same(await memory.importArchive(other, lines), { sessions: 1, events: 4, refused: 0 });
  await other.forgetSessions(['first']);
  same(await other.add(facts, events), 'refused');

  same(await archive.remask(place), 0);
  same(await archive.forgetText('leaky bucket'), 1);
  ok(!JSON.stringify(await all(memory.eventPages(store, 'first'))).includes('leaky'));
  await Promise.all([store.close(), other.store.close()]);
}

export async function useBackends(): Promise<void> {
  copySqliteStore('archive.db', 'copy.db');
  same([checkSqliteStore('copy.db'), (await salvageSqliteStore('copy.db', 'saved.db')).incomplete], [[], []]);
  const store = await openSqliteStore('saved.db');
  same([store instanceof SqlStore, (await store.totals()).events], [true, 4]);
  await store.close();
  same(addressOf(eventKey(2, 3)), { session: 2, position: 3 });
  const url = completeUrl('postgres://127.0.0.1/shop', { PGUSER: 'dev' });
  match(url, /dev/);
  await new Administration(url, {}).close();
  same([IMPORTERS.some(({ name }) => name === 'claude-mem'), isStore(new EmptyImporter(), '.')], [true, false]);
}

export async function useKnowledge(): Promise<void> {
  const library = new knowledge.Library({
    home: resolve('notes'),
    projectDir: resolve('notes/shop'),
    worktree: resolve('.'),
    mask: (text) => mask(text),
  });
  const old = await knowledge.addEntry(library, 'personal', {
    kind: 'note',
    title: 'Limits are fixed',
    body: 'Ten a second.',
  });
  const { entry } = await knowledge.recordLesson(library, 'personal', {
    title: 'Limits leak',
    what: 'Use a leaky bucket.',
  });
  await knowledge.supersedeEntry(library, old.entry, entry);
  same(knowledge.findEntry(library, old.entry.id).status, 'superseded');
  same((await knowledge.searchEntries(library, 'bucket')).hits[0]?.title, 'Limits leak');
  same(
    [knowledge.listEntries(library).entries.length, (await knowledge.reviewHealth(library)).statistics.entries],
    [2, 2],
  );
  const plan = await knowledge.createPlan(library, 'personal', {
    title: 'Limit',
    revisions: ['Soon.'],
    steps: [{ state: 'pending', text: 'Count' }],
  });
  await knowledge.changePlan(library, plan, { done: ['1'] });
  same([knowledge.findPlan(library, plan.id).steps[0]?.state, knowledge.listPlans(library).plans.length], ['done', 1]);
}
