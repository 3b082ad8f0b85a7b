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

export interface Ranking {
  /** The best first. */
  candidates: Candidate[];
  /** How much each term says, as its inverse document frequency. */
  weights: Map<string, number>;
}

const POSITIONS = 2 ** 24;
const keyOf = ({ session, position }: Address) => session * POSITIONS + position;

export const rarity = (holders: number, all: number) =>
  Math.log(1 + (Math.max(all - holders, 0) + 0.5) / (holders + 0.5));
export const saturated = (count: number, relativeLength: number) =>
  (count * (K1 + 1)) / (count + K1 * (1 - B + B * relativeLength));

/** Ties go to the later entry, so that the order never depends on the store. */
export const byScore = (a: Candidate, b: Candidate) => b.score - a.score || keyOf(b) - keyOf(a);

/**
 * Scores each entry by BM25, plus its session's BM25 as one long document, plus a share for the terms that only its
 * neighbours hold: an answer seldom repeats the words of its question. Entries outside `sessions` are left out.
 */
export function rank(all: Matches[], sessions: SessionStatistics[], most: number, period?: Period): Ranking {
  const byKey = new Map(sessions.map((session) => [session.key, session]));
  const entries = sessions.reduce((sum, { events }) => sum + events, 0);
  const length = sessions.reduce((sum, session) => sum + session.length, 0) || 1;

  const candidates = new Map<number, Candidate>();
  const sessionScores = new Map<number, number>();
  // A session repeats its subject in event after event, so sessions tell rarity better, once there are enough of them.
  const byEvents = FEW_SESSIONS / (FEW_SESSIONS + sessions.length);
  const weightOf = (term: Matches) =>
    byEvents * rarity(term.entries, entries) + (1 - byEvents) * rarity(term.sessions, sessions.length);
  const weights = new Map(all.map((matches) => [matches.term, weightOf(matches)]));
  const termScores = all.map(({ term, levels, sessions: holders }) => {
    const weight = weights.get(term) ?? 0;
    const scores = new Map<number, number>();
    const counts = new Map<number, number>();
    for (const { count, postings } of levels) {
      for (const posting of postings) {
        const { session, position, tag } = posting;
        if (!byKey.has(session)) continue;
        const trusted = count * TRUST[authorOf(tag)];
        const score = weight * saturated(trusted, (lengthOf(tag) * entries) / length);
        const key = keyOf(posting);
        scores.set(key, score);
        counts.set(session, (counts.get(session) ?? 0) + trusted);
        const candidate = candidates.get(key);
        if (candidate) candidate.score += score;
        else candidates.set(key, { session, position, score });
      }
    }
    for (const [session, count] of counts) {
      const relativeLength = ((byKey.get(session)?.length ?? 0) * sessions.length) / length;
      const score = rarity(holders, sessions.length) * saturated(count, relativeLength);
      sessionScores.set(session, (sessionScores.get(session) ?? 0) + score);
    }
    return scores;
  });

  // The time that a question names counts as one more term, which a session and its events both hold or both lack.
  const timely = period
    ? sessions.filter(({ startedAt, updatedAt }) => startedAt < period.to && updatedAt >= period.from)
    : [];
  for (const { key } of timely)
    sessionScores.set(key, (sessionScores.get(key) ?? 0) + 2 * rarity(timely.length, sessions.length));

  for (const each of candidates.values()) each.score += sessionScores.get(each.session) ?? 0;
  const best = leading([...candidates.values()], most);
  for (const each of best) each.score += fromNeighbours(keyOf(each), termScores);
  return { candidates: best.sort(byScore), weights };
}

function fromNeighbours(key: number, termScores: Map<number, number>[]): number {
  let sum = 0;
  for (const scores of termScores) {
    if (scores.has(key)) continue;
    sum += Math.max(...NEIGHBOURS.map(({ offset, weight }) => weight * (scores.get(key + offset) ?? 0)));
  }
  return sum;
}

/** The best `most`. Sorting bare numbers first spares sorting tens of thousands of objects. */
function leading(candidates: Candidate[], most: number): Candidate[] {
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

/** Reciprocal rank fusion, with the constant of Cormack, Clarke and Büttcher. It needs no common scale of scores. */
export function fuse(...lists: Address[][]): Candidate[] {
  const fused = new Map<number, Candidate>();
  for (const list of lists) {
    list.forEach(({ session, position }, index) => {
      const key = keyOf({ session, position });
      fused.set(key, { session, position, score: (fused.get(key)?.score ?? 0) + 1 / (61 + index) });
    });
  }
  return [...fused.values()].sort(byScore);
}
