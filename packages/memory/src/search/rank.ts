import type { Address, SessionStatistics } from '@carryon/core';
import type { Period } from './dates.ts';
import { type Author, authorOf, lengthOf } from './entry.ts';
import type { Matches } from './gather.ts';

/** How soon more occurrences stop counting, at BM25's usual value. */
const K1 = 1.2;
/** How much a long text is marked down, at BM25's usual value. */
const B = 0.75;
/**
 * What an occurrence counts for, as in BM25F. A person names what a session is about, an agent also talks around it,
 * and a tool prints whatever is there.
 */
const TRUST: Record<Author, number> = { person: 1, agent: 0.5, tool: 0.25 };
/** What a term is worth to an event that lacks it, by the distance to an event that has it. */
const NEIGHBOURS = [-2, -1, 1, 2].map((offset) => ({ offset, weight: 0.5 / Math.abs(offset) }));
/** With this many sessions, a term's rarity is told half by sessions and half by events. */
const FEW_SESSIONS = 10;

export interface Candidate extends Address {
  score: number;
}

export interface Scored extends Candidate {
  /** The weight of the query's terms that it holds. */
  held: number;
}

export interface Ranking {
  /** The best first. */
  candidates: Scored[];
  /** How much each term says, as its inverse document frequency. */
  weights: Map<string, number>;
  /** Of any entry, also one that is not among the candidates. */
  scoreOf(address: Address): number;
}

export const rarity = (holders: number, all: number) =>
  Math.log(1 + (Math.max(all - holders, 0) + 0.5) / (holders + 0.5));
export const saturated = (count: number, relativeLength: number) =>
  (count * (K1 + 1)) / (count + K1 * (1 - B + B * relativeLength));

/** Ties go to the later entry, so that the order never depends on the store. */
export const byScore = (a: Candidate, b: Candidate) =>
  b.score - a.score || b.session - a.session || b.position - a.position;

/** A session that holds some of the query, and its entries that do, by position. */
interface Holder {
  statistics: SessionStatistics;
  score: number;
  entries: Map<number, Entry>;
}

interface Entry extends Candidate {
  holder: Holder;
  /** What each of the query's terms adds, if the entry holds it. */
  byTerm: number[];
}

/**
 * Scores each entry by BM25, plus its session's BM25 as one long document, plus a share for the terms that only its
 * neighbours hold: an answer seldom repeats the words of its question. Entries outside `sessions` are left out.
 */
export function rank(all: Matches[], sessions: SessionStatistics[], most: number, period?: Period): Ranking {
  const entries = sessions.reduce((sum, { events }) => sum + events, 0);
  const length = sessions.reduce((sum, session) => sum + session.length, 0) || 1;
  // A session repeats its subject in event after event, so sessions tell rarity better, once there are enough of them.
  const byEvents = FEW_SESSIONS / (FEW_SESSIONS + sessions.length);
  const weightOf = (term: Matches) =>
    byEvents * rarity(term.entries, entries) + (1 - byEvents) * rarity(term.sessions, sessions.length);

  const holders = new Map<number, Holder>(
    sessions.map((statistics) => [statistics.key, { statistics, score: 0, entries: new Map() }]),
  );
  const scored: Entry[] = [];
  all.forEach((matches, term) => {
    const weight = weightOf(matches);
    const counts = new Map<Holder, number>();
    for (const { count, postings } of matches.levels) {
      const worth = byTag((tag) => {
        const trusted = count * TRUST[authorOf(tag)];
        return { trusted, score: weight * saturated(trusted, (lengthOf(tag) * entries) / length) };
      });
      postings.forEach(({ session, position, tag }) => {
        const holder = holders.get(session);
        if (!holder) return;
        const { trusted, score } = worth(tag);
        counts.set(holder, (counts.get(holder) ?? 0) + trusted);
        let entry = holder.entries.get(position);
        if (!entry) {
          entry = { session, position, score: 0, holder, byTerm: new Array(all.length) };
          holder.entries.set(position, entry);
          scored.push(entry);
        }
        entry.score += score;
        entry.byTerm[term] = score;
      });
    }
    for (const [holder, count] of counts) {
      const relativeLength = (holder.statistics.length * sessions.length) / length;
      holder.score += rarity(matches.sessions, sessions.length) * saturated(count, relativeLength);
    }
  });

  // The time that a question names counts as one more term, which a session and its events both hold or both lack.
  const timely = period
    ? [...holders.values()].filter(
        ({ statistics }) => statistics.startedAt < period.to && statistics.updatedAt >= period.from,
      )
    : [];
  for (const holder of timely) holder.score += 2 * rarity(timely.length, sessions.length);

  for (const entry of scored) entry.score += entry.holder.score;
  const weights = all.map(weightOf);
  return {
    candidates: leading(scored, most)
      .map((entry) => ({
        session: entry.session,
        position: entry.position,
        score: entry.score + fromNeighbours(entry),
        held: entry.byTerm.reduce((sum, _, term) => sum + (weights[term] ?? 0), 0),
      }))
      .sort(byScore),
    weights: new Map(all.map((matches) => [matches.term, weightOf(matches)])),
    scoreOf: ({ session, position }) => holders.get(session)?.entries.get(position)?.score ?? 0,
  };
}

/** Thousands of postings have a few dozen tags between them. */
function byTag<T>(compute: (tag: number) => T): (tag: number) => T {
  const known = new Array<T | undefined>(256);
  return (tag) => (known[tag] ??= compute(tag));
}

function fromNeighbours({ holder, position, byTerm }: Entry): number {
  let sum = 0;
  for (let term = 0; term < byTerm.length; term++) {
    if (byTerm[term] !== undefined) continue;
    let best = 0;
    for (const { offset, weight } of NEIGHBOURS)
      best = Math.max(best, weight * (holder.entries.get(position + offset)?.byTerm[term] ?? 0));
    sum += best;
  }
  return sum;
}

/** The best `most`. Sorting bare numbers first spares sorting tens of thousands of objects. */
function leading(candidates: Entry[], most: number): Entry[] {
  const least = new Float64Array(candidates.map(({ score }) => score)).sort().at(-most) ?? 0;
  return candidates
    .filter(({ score }) => score >= least)
    .sort(byScore)
    .slice(0, most);
}

/** Each further hit from one session counts for less, so that a long session cannot fill the list. */
const REPEAT_WEIGHT = 0.7;

export function spread<T extends Candidate>(ranked: T[]): T[] {
  const seen = new Map<number, number>();
  return ranked
    .map((candidate) => {
      const earlier = seen.get(candidate.session) ?? 0;
      seen.set(candidate.session, earlier + 1);
      return { ...candidate, score: candidate.score * REPEAT_WEIGHT ** earlier };
    })
    .sort(byScore);
}
