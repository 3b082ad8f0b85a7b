import { CarryonError, describeError, type Embedder, type Scope, type SessionStatistics } from '@carryon/core';
import type { Archive } from '../archive.ts';
import { nearestTo } from '../semantic/nearest.ts';
import { formsOf } from './entry.ts';
import { facet, fileFacets } from './facets.ts';
import { type Filter, gather } from './gather.ts';
import { closeness, collapse, type Passage, readerFor, readPassages } from './passages.ts';
import { parseQuery, type Query } from './query.ts';
import { byScore, fuse, type Ranking, rank, spread } from './rank.ts';
import { type Snippet, snippetOf } from './snippet.ts';

export const HIT_KINDS = [
  'prompt',
  'reply',
  'call',
  'result',
  'plan',
  'decision',
  'tasks',
  'notice',
  'handoff',
] as const;
export type HitKind = (typeof HIT_KINDS)[number];

export interface SearchOptions extends Scope {
  kinds?: readonly HitKind[];
  /** Only calls to this tool and their results. */
  tool?: string;
  /** Only calls that read or changed a file whose path ends so, and their results. */
  file?: string;
  since?: Date;
  /** Not included. */
  until?: Date;
  /** 10 by default. */
  limit?: number;
  /** In characters; 240 by default. */
  snippetLength?: number;
  /** What "last Tuesday" counts from. */
  now?: Date;
  /** Adds the events nearest in meaning, if the archive has been embedded with its model. */
  embedder?: Embedder;
  /** Leaves out what the caller has already. */
  skip?(hit: Pick<Hit, 'id' | 'sessionId' | 'position' | 'kind' | 'tool'> & { text: string }): boolean;
}

export interface Hit extends Snippet {
  /** The event's, or for a handoff the session's. */
  id: string;
  sessionId: string;
  position: number;
  kind: Passage['kind'];
  tool?: string;
  at: string;
  harness: string;
  project: string;
  worktree: string;
  /** The colleague who shared it; absent from the user's own. */
  author?: string;
  /** Comparable only within one search. */
  score: number;
  /** The share of the query that the hit itself holds, from 0 to 1, with rare words counting for more. */
  coverage: number;
  /** Near-duplicates that were met on the way, and that it stands for. */
  duplicates: { id: string; sessionId: string }[];
}

export interface Found {
  /** The best first. */
  hits: Hit[];
  /** Why the hits are less than they could be, such as an embedder that failed. */
  warnings: string[];
}

/** How many candidates may be read in looking for a phrase, or past duplicates. */
const MOST_READ = 1000;
/** What it adds to hold all the query's words in their order, as the source of a pasted error does. */
const CLOSENESS_WEIGHT = 0.3;

/** Searches all that the archive holds. Any text is a query; only an empty one is an error. */
export async function search(archive: Archive, text: string, options: SearchOptions = {}): Promise<Found> {
  if (!text.trim()) throw new CarryonError('usage', 'The query is empty.', 'Give some words to look for.');
  const query = await parseQuery(text, options.now ?? new Date());
  const sessions = await archive.store.statistics(options);
  const found = await answer(archive, text, query, sessions, options);
  // Quotes in a pasted message were not meant as a demand.
  const loose = found.hits.length === 0 && query.phrases.length > 0 && query.hasLooseWords;
  return loose ? answer(archive, text, { ...query, phrases: [], required: [] }, sessions, options) : found;
}

async function answer(
  archive: Archive,
  text: string,
  query: Query,
  sessions: SessionStatistics[],
  options: SearchOptions,
): Promise<Found> {
  const { limit = 10, snippetLength = 240, embedder, skip } = options;
  const filter = filterFor(query, options);
  const { candidates, weights } = await byKeywords(archive, query, filter, sessions, Math.max(MOST_READ, limit * 2));
  const warnings: string[] = [];
  const near = embedder
    ? await nearestTo(archive, embedder, text, filter).catch((error: unknown) => {
        warnings.push(`Only keywords were searched. ${describeError(error)}`);
        return [];
      })
    : [];
  const queue = spread(near.length > 0 ? fuse(candidates, near) : candidates);

  const sessionIds = new Map(sessions.map(({ key, id }) => [key, id]));
  const read = readerFor(query);
  const passages: Passage[] = [];
  let groups: ReturnType<typeof collapse> = [];
  for (let taken = 0; queue.length > 0 && groups.length < limit; ) {
    const step = nextStep(taken, groups.length, limit);
    taken += step;
    for (const passage of await readPassages(archive, queue.splice(0, step), sessionIds, read)) {
      if (skip?.({ ...passage, sessionId: passage.owner.id })) continue;
      passages.push({
        ...passage,
        score: passage.score * (1 + CLOSENESS_WEIGHT * closeness(passage, query.terms, weights)),
      });
    }
    groups = collapse(passages.sort(byScore));
  }
  const hits = groups.slice(0, limit).map((group) => toHit(group, weights, snippetLength));
  return { hits, warnings: [...warnings, ...archive.gaps()] };
}

/** How many more candidates to read: as many as the missing hits will take, at the rate so far, and some to choose among. */
function nextStep(taken: number, hits: number, limit: number): number {
  const forEachHit = hits > 0 ? taken / hits : 1;
  return Math.ceil(Math.max((limit - hits) * forEachHit, hits > 0 ? 0 : taken)) + 10;
}

function filterFor({ required }: Query, options: SearchOptions): Filter {
  const { project, sessionId, harness, kinds, tool, file, since, until } = options;
  const all = required.map(formsOf);
  if (kinds) all.push(kinds.map((kind) => facet('kind', kind)));
  if (tool !== undefined) all.push([facet('tool', tool)]);
  if (file !== undefined) all.push(fileFacets(file).slice(-1));
  return { project, sessionId, harness, all, since: since?.toISOString(), until: until?.toISOString() };
}

async function byKeywords(
  { store }: Archive,
  { terms, period }: Query,
  filter: Filter,
  sessions: SessionStatistics[],
  most: number,
): Promise<Ranking> {
  if (terms.length > 0 || !period) return rank(await gather(store, terms, filter, sessions), sessions, most, period);
  // "What did we do yesterday?" names only a time, and what was asked then is the answer.
  const from = new Date(period.from).toISOString();
  const to = new Date(period.to).toISOString();
  const { since = from, until = to } = filter;
  const prompts = await store.postings(facet('kind', 'prompt'), { ...filter, since, until, limit: most });
  return {
    candidates: prompts.map((prompt) => ({ ...prompt, score: 1 / prompt.position })).sort(byScore),
    weights: new Map(),
  };
}

function toHit([passage, ...others]: [Passage, ...Passage[]], weights: Map<string, number>, length: number): Hit {
  const { id, position, kind, tool, at, score, owner, text, found } = passage;
  const weightOf = (terms: Iterable<string>) => [...terms].reduce((sum, term) => sum + (weights.get(term) ?? 0), 0);
  return {
    id,
    sessionId: owner.id,
    position,
    kind,
    tool,
    at,
    harness: owner.harness,
    project: owner.project,
    worktree: owner.worktree,
    author: owner.author,
    ...snippetOf(text, weights, length),
    score,
    coverage: weightOf(new Set(found.map(({ term }) => term))) / (weightOf(weights.keys()) || 1),
    duplicates: others.map((other) => ({ id: other.id, sessionId: other.owner.id })),
  };
}
