import { hash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Embedder, Event } from '@carryon/core';
import { type Archive, embedArchive, search } from '@carryon/memory';
import type { Figure } from './figure.ts';
import { type Haystack, hasHaystacks, readHaystacks } from './retrieval-sets.ts';
import { withArchive } from './search-archive.ts';

const TARGETS: Record<string, Record<string, string>> = {
  longmemeval: { 'hit@1': '90 or more', 'R@5': '93 or more' },
  'commit-search': { 'hit@5': '71 or more' },
};
const TARGETS_BY_MEANING: typeof TARGETS = {
  longmemeval: { 'R@5': '96 or more' },
  'commit-search': { 'hit@5': '78 or more' },
};

/** Enough hits to hold five sessions. A session ranks by its best hit. */
const HITS = 20;

/** Scores search, by keywords or with an `embedder` too, on the labelled set in `data`, or on each set in its subfolders. */
export async function benchRetrieval(data: string, embedder?: Embedder): Promise<Figure[]> {
  const subfolders = readdirSync(data, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  const figures: Figure[] = [];
  for (const folder of [data, ...subfolders.map(({ name }) => join(data, name))].filter(hasHaystacks)) {
    const scores: Record<string, number>[] = [];
    for (const haystack of readHaystacks(folder))
      scores.push(...(await withArchive((archive) => score(archive, haystack, embedder))));
    for (const measure of ['hit@1', 'hit@5', 'R@5']) {
      figures.push({
        name: `${basename(folder)} ${measure}, ${scores.length} questions`,
        value: (100 * scores.reduce((sum, each) => sum + (each[measure] ?? 0), 0)) / scores.length,
        unit: '%',
        target: (embedder ? TARGETS_BY_MEANING : TARGETS)[basename(folder)]?.[measure],
      });
    }
  }
  return figures;
}

/** LongMemEval's ids say which sessions hold an answer, so the archive sees only their digests. */
const disguised = (id: string) => hash('sha256', id).slice(0, 16);

async function score(archive: Archive, { sessions, questions }: Haystack, embedder?: Embedder) {
  for (const { id, turns } of sessions) {
    const events = turns.map(
      ({ role, text, at }, index): Event => ({
        id: disguised(`${id} ${index}`),
        at,
        kind: role === 'user' ? 'prompt' : 'reply',
        text,
      }),
    );
    await archive.add({ id: disguised(id), harness: 'bench', project: 'bench', worktree: '/bench' }, events);
  }
  if (embedder) await embedArchive(archive, embedder);
  const scores = [];
  for (const { text, askedAt, answers } of questions) {
    const { hits, warnings } = await search(archive, text, { limit: HITS, now: askedAt, embedder });
    if (warnings[0]) throw new Error(warnings[0]);
    const top = [...new Set(hits.map(({ sessionId }) => sessionId))].slice(0, 5);
    const right = new Set(answers.map(disguised));
    const found = top.filter((id) => right.has(id)).length;
    scores.push({ 'hit@1': Number(right.has(top[0] ?? '')), 'hit@5': Number(found > 0), 'R@5': found / right.size });
  }
  return scores;
}
