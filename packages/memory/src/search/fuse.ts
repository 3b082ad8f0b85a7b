import { NEAREST, type Near } from '../semantic/nearest.ts';
import type { Candidates } from './candidates.ts';
import { keyOf } from './exact.ts';
import { byScore, type Candidate } from './rank.ts';

/** What it is worth to mean the same as the query, against holding each of its words once. Results change little from 1 to 3. */
const MEANING_WEIGHT = 2;

/** The score for meaning just what the query does, on the scale of its words' scores. */
export function worthOfMeaning(weights: ReadonlyMap<string, number>): number {
  return MEANING_WEIGHT * ([...weights.values()].reduce((sum, weight) => sum + weight, 0) || 1);
}

/**
 * Adds nearness in meaning to the keyword scores, half by the event's own and half by its session's nearest, as words
 * also count for both. Fusing ranks would lose how good a match is: the best of a few chance words would tie with a true
 * paraphrase.
 */
export function fuse(
  { ranked, weights }: Pick<Candidates, 'ranked' | 'weights'>,
  near: Near[],
  relatedFrom = 0,
): Candidate[] {
  if (near.length === 0) return ranked;
  // Each model has its own usual cosine. The last of a full list shows it, and stands for all that were left out.
  const usual = (near.length === NEAREST && near.at(-1)?.similarity) || 0;
  const worth = worthOfMeaning(weights) / 2 / (1 - usual || 1);
  const fused = new Map(ranked.map((each) => [keyOf(each), { ...each }]));
  const bySession = new Map<number, number>();
  for (const { session, position, similarity } of near.filter((each) => each.similarity >= relatedFrom / 2)) {
    const key = keyOf({ session, position });
    const bonus = worth * (similarity - usual);
    fused.set(key, { session, position, score: (fused.get(key)?.score ?? 0) + bonus });
    bySession.set(session, Math.max(bonus, bySession.get(session) ?? 0));
  }
  for (const each of fused.values()) each.score += bySession.get(each.session) ?? 0;
  return [...fused.values()].sort(byScore);
}
