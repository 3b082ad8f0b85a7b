import type { Address, StoredEvent } from '@carryon/core';
import type { GuardedStore } from '../archive.ts';
import { eventWords } from '../event-text.ts';
import { formsOf } from './entry.ts';
import { fileFacets } from './facets.ts';
import type { Filter } from './gather.ts';
import type { Literal } from './patterns.ts';
import { byScore, type Candidate, spread } from './rank.ts';

/** How many entries with all of a text's words are read, in looking for those that hold it as it is. */
export const MOST_TRIED = { pasted: 2000, words: 100 };
const MOST_FOUND = 200;
const BATCH = 100;

export interface ExactSearch {
  literal: Literal;
  /** An entry that holds the text has a term from each of these lists. The rarest comes first. */
  lists: string[][];
  /** If the text may be a file's path. */
  path?: string;
  mostTried: number;
}

/**
 * A higher tier comes first, whatever the scores. An entry only shares words with the query (0), holds it loosely (1)
 * or strictly (2), is about the file that it names (3), or is known to answer it (4).
 */
export type Tier = 0 | 1 | 2 | 3 | 4;

export interface Tiered extends Candidate {
  tier: Tier;
  /** Of the words that a half-typed one may stand for, that which the entry is shown for. */
  shownFor?: string;
}

interface Holder extends Tiered {
  /** The ways in which it has the text, in lower case. */
  written: Set<string>;
}

export const keyOf = ({ session, position }: Address) => `${session} ${position}`;

/**
 * The entries that hold a text exactly, the best first. Scores cannot find them: a line in a long output scores less
 * than a few of its words in a short prompt.
 */
export async function findExact(
  store: GuardedStore,
  { literal, lists: [rarest = [], ...others], path, mostTried }: ExactSearch,
  filter: Filter,
  { sessionIds, scoreOf }: { sessionIds: ReadonlyMap<number, string>; scoreOf(address: Address): number },
): Promise<Tiered[]> {
  const narrowed = { ...filter, all: [...(filter.all ?? []), ...others.map((terms) => terms.flatMap(formsOf))] };
  const holding = async (terms: string[]) =>
    (await Promise.all(terms.map((term) => store.postings(term, { ...narrowed, limit: MOST_TRIED.pasted })))).flat();
  const ofTheFile = new Set((await holding(path ? fileFacets(path).slice(-1) : [])).map(keyOf));

  // By turns from each term, so that a common one cannot use up all the tries.
  const queues = await Promise.all(
    rarest.map(async (term) =>
      (await holding(formsOf(term))).map((each) => ({ ...each, score: scoreOf(each) })).sort(byScore),
    ),
  );
  const ranked = queues
    .flatMap((queue) => queue.map((candidate, rank) => ({ candidate, rank })))
    .sort((a, b) => a.rank - b.rank);
  const queue = [...new Map(ranked.map(({ candidate }) => [keyOf(candidate), candidate])).values()].slice(0, mostTried);

  const found: Holder[] = [];
  const everywhere = new RegExp(literal.loose, 'gi');
  while (queue.length > 0 && found.length < MOST_FOUND) {
    const batch = queue.splice(0, BATCH);
    const events = new Map<string, StoredEvent>(
      (await store.eventsAt(batch)).map((event) => [`${event.sessionId} ${event.position}`, event]),
    );
    for (const { session, position, score } of batch) {
      const event = events.get(`${sessionIds.get(session)} ${position}`);
      const text = event ? eventWords(event) : '';
      const written = new Set(text.match(everywhere)?.map((each) => each.toLowerCase()));
      if (written.size === 0) continue;
      found.push({
        written,
        session,
        position,
        score,
        tier: ofTheFile.has(keyOf({ session, position })) ? 3 : literal.strict.test(text) ? 2 : 1,
      });
    }
  }
  const [ofFile, strict, loose] = [3, 2, 1].map((tier) => found.filter((each) => each.tier === tier).sort(byScore));
  return [...spread(ofFile ?? []), ...spread(strict ?? []), ...byTurns(spread(loose ?? []))];
}

/** A half-typed word begins several. Each has a hit before any has two, so that a common one cannot fill the page. */
function byTurns(ranked: Holder[]): Tiered[] {
  const shown = new Map<string, number>();
  const turnOf = (word: string) => shown.get(word) ?? 0;
  const turns = ranked.map(({ written, ...entry }) => {
    const shownFor = [...written].reduce((best, word) => (turnOf(word) < turnOf(best) ? word : best));
    const turn = turnOf(shownFor);
    shown.set(shownFor, turn + 1);
    return { turn, entry: { ...entry, shownFor } };
  });
  // Later steps go by scores, so these have to fall.
  let most = Infinity;
  return turns
    .sort((a, b) => a.turn - b.turn)
    .map(({ entry }) => {
      most = Math.min(entry.score, most * 0.999);
      return { ...entry, score: most };
    });
}
