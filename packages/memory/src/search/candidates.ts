import type { SessionStatistics } from '@carryon/core';
import type { GuardedStore } from '../archive.ts';
import { conclusionsAmong } from './conclusions.ts';
import { type Correction, confirmed, correctionOf, SURELY_MISTYPED } from './corrections.ts';
import { formsOf } from './entry.ts';
import { type ExactSearch, findExact, MOST_TRIED, type Tiered } from './exact.ts';
import { facet } from './facets.ts';
import { type Filter, gather, type Matches, merged } from './gather.ts';
import { type Literal, literalOf } from './patterns.ts';
import type { Query } from './query.ts';
import { byScore, type Candidate, rank } from './rank.ts';
import type { Turns } from './turns.ts';
import { wordsOf } from './words.ts';

/** How many of a query's words are corrected. With more that are unknown, it is about something else. */
const MOST_CORRECTED = 4;
/** A lone word with fewer entries than this may also be the beginning of another. */
const FEW_ENTRIES = 200;
/** In a longer query, a short word that nothing holds is most likely spelt right, and the others say enough. */
const FEW_WORDS = 3;
const MOST_REQUIRED = 8;

/** What the index has for a query. */
export interface Candidates {
  /** Those that hold the query as it was typed, the best first. */
  exact: Tiered[];
  /** All that share words with it, the best first. */
  ranked: Candidate[];
  /** The keys of those that are their session's last word on it. */
  conclusions: ReadonlySet<string>;
  /** How much each term says. */
  weights: Map<string, number>;
  corrections: Correction[];
  /** What the `exact` ones hold. */
  literal?: Literal;
}

export interface CandidateOptions {
  filter: Filter;
  sessions: SessionStatistics[];
  most: number;
  correct: boolean;
  /** A short word that nothing holds is then more likely the asker's own way to say it than a typo. */
  isByMeaning?: boolean;
  turns: Turns;
}

export async function findCandidates(
  store: GuardedStore,
  query: Query,
  options: CandidateOptions,
): Promise<Candidates> {
  const { filter, sessions, most } = options;
  const { terms, period } = query;
  if (terms.length === 0 && period)
    return { ...(await promptsIn(store, period, options)), exact: [], corrections: [], conclusions: new Set() };

  const typed = await gather(store, terms, filter, sessions);
  const found = await candidatesWith(options.correct ? await correctionsFor(store, query, typed, options) : []);
  // A lone word may have a known stem and still be written nowhere, as `prefered` is not, or only begin others.
  const isLone = options.correct && query.text === query.words[0];
  const isUnwritten = found.exact.length === 0;
  const isBegun = found.corrections.length === 0 && found.exact.every(({ tier }) => tier === 1);
  const correction =
    isLone && (isUnwritten || isBegun)
      ? await correctionOf(store, query.text, scopeOf(filter), isUnwritten)
      : undefined;
  return correction ? candidatesWith([correction]) : found;

  async function candidatesWith(corrections: Correction[]): Promise<Candidates> {
    const matches = await withCorrections(store, typed, corrections, options);
    const { candidates: ranked, weights, scoreOf } = rank(matches, sessions, most, period);
    const conclusions = await conclusionsAmong(ranked, options.turns);
    const search = exactSearchFor(query, typed, corrections);
    const sessionIds = new Map(sessions.map(({ key, id }) => [key, id]));
    const exact = search ? await findExact(store, search, filter, { sessionIds, scoreOf }) : [];
    return { exact, ranked, conclusions, weights, corrections, literal: search?.literal };
  }
}

const scopeOf = ({ project, sessionId, harness }: Filter) => ({ project, sessionId, harness });

/** "What did we do yesterday?" names only a time, and what was asked then is the answer. */
async function promptsIn(
  store: GuardedStore,
  period: NonNullable<Query['period']>,
  { filter, most }: CandidateOptions,
) {
  const { since = new Date(period.from).toISOString(), until = new Date(period.to).toISOString() } = filter;
  const prompts = await store.postings(facet('kind', 'prompt'), { ...filter, since, until, limit: most });
  const ranked = prompts.map((prompt) => ({ ...prompt, score: 1 / prompt.position })).sort(byScore);
  return { ranked, weights: new Map<string, number>() };
}

async function correctionsFor(store: GuardedStore, { words }: Query, typed: Matches[], options: CandidateOptions) {
  const scope = scopeOf(options.filter);
  const isShort = words.length <= (options.isByMeaning ? 1 : FEW_WORDS);
  const entriesOf = (word: string) => typed.find(({ term }) => term === wordsOf(word)[0]?.term)?.entries ?? Infinity;
  const doubtful = words
    .filter((word) => entriesOf(word) < (words.length === 1 ? FEW_ENTRIES : 1))
    .filter(({ length }) => isShort || length >= SURELY_MISTYPED);
  const corrections = (doubtful.length > MOST_CORRECTED ? [] : doubtful).map(async (word) => {
    // A word that only the filters have hidden is spelt right.
    const held = formsOf(wordsOf(word)[0]?.term ?? '').map((form) => store.postings(form, { ...scope, limit: 1 }));
    const isKnown = (await Promise.all(held)).flat().length > 0;
    if (words.length === 1) return correctionOf(store, word, scope, !isKnown);
    // No exact search follows, which would show what is really written.
    const correction = isKnown ? undefined : await correctionOf(store, word, scope, true);
    return correction && confirmed(store, correction, scope);
  });
  return (await Promise.all(corrections)).flatMap((correction) => correction ?? []);
}

/** A corrected word and all that stand for it count as one term. Its parts that nothing holds no longer count. */
async function withCorrections(
  store: GuardedStore,
  typed: Matches[],
  corrections: Correction[],
  { filter, sessions }: CandidateOptions,
) {
  const parts = new Set(corrections.flatMap(({ word }) => wordsOf(word)[0]?.parts ?? []));
  const kept = typed.filter(({ term, entries }) => entries > 0 || !parts.has(term));
  return Promise.all(
    kept.map(async (matches) => {
      const alternatives = corrections.find(({ term }) => term === matches.term)?.alternatives;
      return alternatives ? merged(matches, await gather(store, alternatives, filter, sessions)) : matches;
    }),
  );
}

function exactSearchFor(
  { text, words, terms, hasLooseWords }: Query,
  typed: Matches[],
  corrections: Correction[],
): ExactSearch | undefined {
  if (!hasLooseWords) return undefined;
  const literal = literalOf(text);
  const [correction] = corrections;
  if (correction && words.length === 1 && text === correction.word) {
    const lists = [[correction.term, ...correction.alternatives]];
    return { literal: { ...literal, loose: correction.pattern }, lists, mostTried: MOST_TRIED.pasted };
  }
  // A paste may begin or end inside a word, which then has no entries.
  const edges = [words[0], words.at(-1)].flatMap((word) =>
    wordsOf(word ?? '').flatMap(({ term, parts }) => [term, ...parts]),
  );
  if (typed.some(({ term, entries }) => entries === 0 && !edges.includes(term))) return undefined;
  const held = typed.filter(({ entries }) => entries > 0).sort((a, b) => a.entries - b.entries);
  if (held.length === 0) return undefined;
  const isPasted = terms.length > 4 || /[^\p{Ll}\d\s]/u.test(text) || words.length === 1;
  return {
    literal,
    lists: held.slice(0, MOST_REQUIRED).map(({ term }) => [term]),
    path: /^\S+[./\\]\S+$/.test(text) ? text : undefined,
    mostTried: isPasted ? MOST_TRIED.pasted : MOST_TRIED.words,
  };
}
