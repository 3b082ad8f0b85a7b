import { CarryonError, describeError, type Embedder, type Scope, type SessionStatistics } from '@carryon/core';
import type { Archive } from '../archive.ts';
import { gapIn, type Near, nearestTo } from '../semantic/nearest.ts';
import { hasMeaning } from '../semantic/passages.ts';
import { type Candidates, findCandidates } from './candidates.ts';
import { formsOf } from './entry.ts';
import { keyOf, type Tiered } from './exact.ts';
import { facet, fileFacets } from './facets.ts';
import { fuse } from './fuse.ts';
import type { Filter } from './gather.ts';
import type { Checkouts } from './ground.ts';
import { describeHits, type Hit } from './hits.ts';
import { leadsFor } from './leads.ts';
import { firstGroups } from './order.ts';
import { type Group, readPassages } from './passages.ts';
import { parseQuery, type Query } from './query.ts';
import { spread } from './rank.ts';
import { Reader } from './reading.ts';
import { Turns } from './turns.ts';

export type { Hit };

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
  /** How many hits to pass over, for a later page. */
  offset?: number;
  /** With false, near-duplicates are hits of their own. */
  collapse?: boolean;
  /** With false, a word that nothing holds is not taken for a typo or for the beginning of another. */
  correct?: boolean;
  /** In characters; 240 by default. */
  snippetLength?: number;
  /** What "last Tuesday" counts from. */
  now?: Date;
  /** Adds the events nearest in meaning, if the archive has been embedded with its model. */
  embedder?: Embedder;
  /** With these, a hit says if its files have changed since. */
  checkouts?: Checkouts;
  /** Leaves out what the caller has already. */
  skip?(hit: Pick<Hit, 'id' | 'sessionId' | 'position' | 'kind' | 'tool'> & { text: string }): boolean;
}

export interface Found {
  /** The best first. */
  hits: Hit[];
  /** Why the hits are less than they could be, such as an embedder that failed. */
  warnings: string[];
  /** The words that were searched for in place of one that was mistyped or cut short. */
  corrections?: { typed: string; meant: string[] }[];
  /** The `offset` of the next page, if there is one. */
  next?: number;
}

/** How many candidates may be read in looking for a phrase, or past duplicates. */
const MOST_READ = 1000;
const MOST_MEANT = 3;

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
  const { limit = 10, offset = 0, collapse = true, correct = true, embedder, skip } = options;
  const filter = filterFor(query, options);
  const most = Math.max(MOST_READ, (offset + limit) * 2);
  const turns = new Turns(archive.store);
  const { near, warnings } = await byMeaning(archive, embedder, text, filter, sessions);
  const isByMeaning = near.length > 0;
  const candidates = await findCandidates(archive.store, query, {
    filter,
    sessions,
    most,
    correct,
    isByMeaning,
    turns,
  });
  const { exact } = candidates;
  const { project, sessionId, harness, since, until } = options;
  const leads = filter.all?.length
    ? []
    : await leadsFor(archive, query.text, { project, sessionId, harness, since, until }, sessions);
  const others = spread(fuse(candidates, near, embedder?.relatedFrom)).map((each): Tiered => ({ ...each, tier: 0 }));
  const seen = new Set<string>();
  const queue = [...leads, ...exact, ...others].filter((each) => !seen.has(keyOf(each)) && seen.add(keyOf(each)));

  const sessionIds = new Map(sessions.map(({ key, id }) => [key, id]));
  const reader = new Reader(query, candidates);
  const read = async (some: Tiered[]) =>
    (await readPassages(archive, some, sessionIds, reader)).filter(
      (each) => !skip?.({ ...each, sessionId: each.owner.id }),
    );
  const groups = await firstGroups(queue, offset + limit + 1, { ...candidates, terms: query.terms, collapse, read });
  const page = withFallingScores(groups).slice(offset, offset + limit);

  const hits = await describeHits(archive, page, { ...options, candidates, reader, turns, near });
  const corrections = correctionsIn(page, candidates);
  return {
    hits,
    warnings: [...warnings, ...archive.gaps()],
    ...(corrections.length > 0 && { corrections }),
    ...(groups.length > offset + limit && { next: offset + limit }),
  };
}

async function byMeaning(
  archive: Archive,
  embedder: Embedder | undefined,
  text: string,
  filter: Filter,
  sessions: SessionStatistics[],
): Promise<{ near: Near[]; warnings: string[] }> {
  if (!embedder || !hasMeaning(text)) return { near: [], warnings: [] };
  try {
    return { near: await nearestTo(archive, embedder, text, filter), warnings: await gapIn(archive, sessions) };
  } catch (error) {
    return { near: [], warnings: [`Only keywords were searched. ${describeError(error)}`] };
  }
}

/** Order also goes by more than scores, so each is raised to that of the hit after it. */
function withFallingScores(groups: Group[]): Group[] {
  let least = 0;
  for (const [passage] of groups.toReversed()) least = passage.score = Math.max(passage.score, least);
  return groups;
}

function correctionsIn(page: Group[], { corrections }: Candidates): NonNullable<Found['corrections']> {
  const found = page.flatMap(([passage]) => passage.found);
  return corrections.flatMap(({ word: typed, term }) => {
    const meant = found.flatMap((each) => (each.term === term && each.meant) || []);
    const distinct = meant.filter(
      (word, index) => meant.findIndex((other) => other.toLowerCase() === word.toLowerCase()) === index,
    );
    return distinct.length > 0 ? { typed, meant: distinct.slice(0, MOST_MEANT) } : [];
  });
}

function filterFor({ required }: Query, options: SearchOptions): Filter {
  const { project, sessionId, harness, kinds, tool, file, since, until } = options;
  const all = required.map(formsOf);
  if (kinds) all.push(kinds.map((kind) => facet('kind', kind)));
  if (tool !== undefined) all.push([facet('tool', tool)]);
  if (file !== undefined) all.push(fileFacets(file).slice(-1));
  return { project, sessionId, harness, all, since: since?.toISOString(), until: until?.toISOString() };
}
