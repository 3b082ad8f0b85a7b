import type { Posting, PostingFilter, SessionStatistics, TermIndex } from '@carryon/core';
import { formsOf, LEVELS } from './entry.ts';

/** How many postings are read for one form of a term. It bounds a query's cost, however large the archive. */
const DEPTH = 2000;

/** The entries that hold a term, by how often. */
export interface Matches {
  term: string;
  levels: { form: string; count: number; postings: Posting[]; isCut: boolean }[];
  /** How many entries hold it, and how many sessions. Estimates, if the term is too common to be read whole. */
  entries: number;
  sessions: number;
}

export type Filter = Omit<PostingFilter, 'limit'>;

const isCommon = ({ levels }: Matches) => levels.some(({ isCut }) => isCut);

/**
 * Reads the postings of `terms`. Of a common term only the latest are read, and then those that it shares with the
 * query's rarer terms, so that an old entry is found, and scored in full, by whatever sets it apart.
 */
export async function gather(
  index: TermIndex,
  terms: string[],
  filter: Filter,
  sessions: SessionStatistics[],
): Promise<Matches[]> {
  const all = await Promise.all(terms.map((term) => matchesOf(index, term, filter, sessions)));
  const byRarity = all.filter(({ entries }) => entries > 0).sort((a, b) => a.entries - b.entries);
  for (const matches of all.filter(isCommon)) {
    const others = byRarity.filter((other) => other !== matches);
    let total = 0;
    const anchors = others.filter(({ entries }, rank) => {
      total += entries;
      return rank === 0 || total <= DEPTH;
    });
    if (anchors.length === 0) continue;
    const shared = { ...filter, all: [...(filter.all ?? []), anchors.flatMap(({ term }) => formsOf(term))] };
    for (const level of matches.levels.filter(({ isCut }) => isCut)) {
      const oldest = level.postings.at(-1);
      const more = await index.postings(level.form, { ...shared, limit: DEPTH });
      level.postings.push(...more.filter((posting) => oldest && isBefore(posting, oldest)));
    }
  }
  return all;
}

/** One term's matches, with those of others that stand for it. */
export function merged(own: Matches, others: Matches[]): Matches {
  const all = [own, ...others];
  const sum = (count: (matches: Matches) => number) => all.reduce((total, matches) => total + count(matches), 0);
  const levels = all.flatMap((matches) => matches.levels);
  return { term: own.term, levels, entries: sum(({ entries }) => entries), sessions: sum(({ sessions }) => sessions) };
}

function isBefore(a: Posting, b: Posting): boolean {
  return (a.session - b.session || a.position - b.position) < 0;
}

async function matchesOf(index: TermIndex, term: string, filter: Filter, sessions: SessionStatistics[]) {
  const levels = await Promise.all(
    LEVELS.map(async ({ count, suffix }) => {
      const postings = await index.postings(term + suffix, { ...filter, limit: DEPTH });
      return { form: term + suffix, count, postings, isCut: postings.length === DEPTH };
    }),
  );
  let entries = 0;
  let reach = 0;
  for (const { postings, isCut } of levels) {
    const from = isCut ? (postings.at(-1)?.session ?? 0) : 0;
    entries += postings.length / shareFrom(sessions, from);
    reach = Math.max(reach, from);
  }
  const holders = new Set<number>();
  for (const { postings } of levels) for (const { session } of postings) if (session >= reach) holders.add(session);
  return { term, levels, entries, sessions: holders.size / shareFrom(sessions, reach) };
}

/** The share of all events that are in the sessions from `key` on. A term is taken to be as common in the rest. */
function shareFrom(sessions: SessionStatistics[], key: number): number {
  if (key === 0) return 1;
  let later = 0;
  let all = 0;
  for (const session of sessions) {
    all += session.events;
    if (session.key >= key) later += session.events;
  }
  return later / all || 1;
}
