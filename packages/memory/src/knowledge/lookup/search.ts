import { describeError, type Embedder } from '@carryon/core';
import { worthOfMeaning } from '../../search/fuse.ts';
import { parseQuery, type Query } from '../../search/query.ts';
import { rarity, saturated } from '../../search/rank.ts';
import { type Snippet, snippetOf } from '../../search/snippet.ts';
import { occurrences } from '../../search/tally.ts';
import { folded } from '../../search/words.ts';
import { hasMeaning } from '../../semantic/passages.ts';
import { type Entry, isCurrent, type Kind, readEntry } from '../entries/entry.ts';
import { dayOf } from '../files/fields.ts';
import { readEach, type Shelf } from '../files/shelf.ts';
import type { Library } from '../library.ts';
import { type Plan, readPlan } from '../plans/plan.ts';
import { type Catalogued, catalogue, countIn, keyOf, wordsIn } from './catalogue.ts';
import { type Nearness, nearEntries, passagesIn } from './meaning.ts';

export interface EntryHit extends Snippet, Pick<Entry, 'id' | 'title' | 'path' | 'updated'> {
  kind: Kind | 'plan';
  status: Entry['status'] | Plan['status'];
  /** The session that it came from, or an empty string. */
  sessionId: string;
  /** The project that it was found in. The engine says that; a library alone does not know it. */
  project?: string;
  /** Comparable only among the entries of one search. */
  score: number;
  /** The share of the query that it holds, from 0 to 1, with rare words counting for more. */
  coverage: number;
  /** The cosine between the query's vector and that of its nearest passage, if it is near in meaning. */
  similarity?: number;
}

export interface EntrySearchOptions {
  /** By default every entry and plan of the library. */
  shelves?: Shelf[];
  kinds?: readonly string[];
  since?: Date;
  /** Not included. */
  until?: Date;
  limit?: number;
  /** Adds the entries that are near in meaning. Those that have changed are embedded on the way. */
  embedder?: Embedder;
}

/** Counted as if they held none of the words, so that in a handful of entries no word seems common. */
const UNSEEN_ENTRIES = 10;
/** What an entry that is no longer in force counts for. */
const RETIRED = 0.4;
/** How many files may be read in looking for a phrase. */
const MOST_READ = 500;
const SNIPPET_LENGTH = 240;

interface Ranked {
  card: Catalogued;
  score: number;
  nearness?: Nearness;
}

/** The cards that hold any of `terms`, by BM25, the best first. */
export function rankCards(cards: Catalogued[], terms: string[]) {
  const usual = cards.reduce((sum, { length }) => sum + length, 0) / cards.length || 1;
  const ranked = cards.map((card) => ({ card, score: 0 }));
  const weights = new Map<string, number>();
  for (const term of terms) {
    const key = keyOf(term);
    const holders = ranked.filter(({ card }) => countIn(card, key) > 0);
    const weight = rarity(holders.length, cards.length + UNSEEN_ENTRIES);
    weights.set(term, weight);
    for (const each of holders)
      each.score +=
        weight * saturated(countIn(each.card, key), each.card.length / usual) * (isCurrent(each.card) ? 1 : RETIRED);
  }
  return { ranked: ranked.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score), weights };
}

const kindOf = ({ shelf, kind }: Catalogued) => (shelf.name.includes('-plans') ? 'plan' : kind);

/** Searches the files as they are at this moment. `warnings` name those that cannot be read. */
export async function searchEntries(library: Library, text: string, options: EntrySearchOptions = {}) {
  const { shelves = library.shelves, kinds, since, until, limit = 10, embedder } = options;
  const { cards, problems: warnings } = catalogue(library, shelves);
  if (cards.length === 0) return { hits: [], warnings };
  const query = await parseQuery(text, library.now());
  const { ranked, weights } = rankCards(cards, query.terms);
  const near = await nearOrNone(library, cards, text, embedder, warnings);
  const first = since && dayOf(since);
  const last = until && dayOf(new Date(until.getTime() - 1));
  const wanted = withMeaning(ranked, near, weights).filter(
    ({ card }) =>
      (kinds?.includes(kindOf(card)) ?? true) &&
      card.updated >= (first ?? '') &&
      card.updated <= (last ?? card.updated),
  );
  const required = query.required.map(keyOf);
  const exact = wanted.filter(({ card }) => required.every((key) => countIn(card, key) > 0));
  const hits = readHits(library, exact, query.phrases, weights, limit);
  // Quotes in a pasted message were not meant as a demand.
  const isLoose = hits.length === 0 && query.phrases.length > 0 && query.hasLooseWords;
  return { hits: isLoose ? readHits(library, wanted, [], weights, limit) : hits, warnings };
}

async function nearOrNone(
  library: Library,
  cards: Catalogued[],
  text: string,
  embedder: Embedder | undefined,
  warnings: string[],
): Promise<Map<Catalogued, Nearness>> {
  try {
    if (!embedder || !hasMeaning(text)) return new Map();
    const { near, waiting } = await nearEntries(library, cards, embedder, text);
    if (waiting > 0)
      warnings.push(
        'Some notes are not embedded yet, and were searched by keywords only. `carryon reindex` embeds them.',
      );
    return near;
  } catch (error) {
    warnings.push(`Only keywords were searched. ${describeError(error)}`);
    return new Map();
  }
}

function withMeaning(ranked: Ranked[], near: Map<Catalogued, Nearness>, weights: Map<string, number>): Ranked[] {
  const all = new Map(ranked.map((each) => [each.card, each]));
  for (const [card, nearness] of near) {
    const bonus = worthOfMeaning(weights) * nearness.similarity * (isCurrent(card) ? 1 : RETIRED);
    all.set(card, { card, nearness, score: (all.get(card)?.score ?? 0) + bonus });
  }
  return [...all.values()].sort((a, b) => b.score - a.score);
}

function readHits(
  library: Library,
  ranked: Ranked[],
  phrases: Query['phrases'],
  weights: Map<string, number>,
  limit: number,
): EntryHit[] {
  const weightOf = (terms: Iterable<string>) => [...terms].reduce((sum, term) => sum + (weights.get(term) ?? 0), 0);
  const hits: EntryHit[] = [];
  readEach(ranked.slice(0, Math.max(MOST_READ, limit)), ({ card, score, nearness }) => {
    if (hits.length >= limit) return;
    const entry = readEntry(card.shelf, card.file);
    const all = Object.values(wordsIn(entry)).join('\n');
    // The shield may have learned since the card was made that the word is a secret.
    const found = new Set(occurrences(all, weights).map(({ term }) => term));
    if ((found.size === 0 && !nearness) || !phrases.every((phrase) => phrase.test(folded(all)))) return;
    // A plan is one hit, whichever of its files hold the words.
    const [folder = ''] = card.file.split('/');
    const plan = kindOf(card) === 'plan' && readPlan(library, card.shelf.shared ? 'team' : 'personal', folder);
    const { id, title, status, path, updated } = plan || entry;
    if (hits.some((hit) => hit.path === path)) return;
    const { session: sessionId = '', body } = entry;
    const coverage = weightOf(found) / (weightOf(weights.keys()) || 1);
    const shown = nearness && coverage < 0.5 ? (passagesIn(entry)[nearness.passage] ?? body) : body;
    hits.push({
      id,
      sessionId,
      kind: kindOf(card),
      title,
      status,
      path,
      updated,
      ...snippetOf(shown.replace(/^#+ /gm, '').trim() || title, weights, SNIPPET_LENGTH),
      score,
      coverage,
      ...(nearness && { similarity: nearness.similarity }),
    });
  });
  return hits;
}
