import { keyOf } from './exact.ts';
import type { Passage } from './passages.ts';
import type { Scored } from './rank.ts';
import type { Turns } from './turns.ts';

/** How many of the best sessions are looked into. */
const SESSIONS_TRIED = 10;
/** To be on the same subject, a later answer must hold this share of what the best entry does, and have this of its score. */
const ENOUGH = { held: 0.85, score: 0.7 };

/** The keys of the answers that closed a turn and are their session's last word on the query, where that is not its best entry. */
export async function conclusionsAmong(ranked: Scored[], turns: Turns): Promise<Set<string>> {
  const sessions = [...new Set(ranked.map(({ session }) => session))].slice(0, SESSIONS_TRIED);
  await turns.load(sessions);
  const conclusions = sessions.flatMap((session) => {
    const [best, ...others] = ranked.filter((each) => each.session === session);
    if (!best) return [];
    return others
      .filter(
        ({ position, held, score }) =>
          position > best.position && held >= ENOUGH.held * best.held && score >= ENOUGH.score * best.score,
      )
      .filter((each) => each.position === turns.of(each).replies.at(-1))
      .sort((a, b) => b.position - a.position)
      .slice(0, 1);
  });
  return new Set(conclusions.map(keyOf));
}

/**
 * Gives each conclusion the place of the questions and attempts before it, which move down. The places that a session
 * has stay the same. `passages` come in order, and must be sorted again.
 */
export function promote(passages: Passage[], conclusions: ReadonlySet<string>): void {
  for (const conclusion of passages.filter((each) => conclusions.has(keyOf(each)))) {
    const ahead = passages
      .slice(0, passages.indexOf(conclusion))
      .filter(({ session, tier }) => session === conclusion.session && tier === conclusion.tier);
    const scores = [...ahead, conclusion].map(({ score }) => score);
    for (const [rank, passage] of [conclusion, ...ahead].entries()) passage.score = scores[rank] ?? 0;
  }
}
