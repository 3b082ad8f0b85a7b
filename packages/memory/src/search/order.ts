import type { Candidates } from './candidates.ts';
import { promote } from './conclusions.ts';
import { keyOf, type Tiered } from './exact.ts';
import { closeness, type Group, joinGroups, type Passage } from './passages.ts';
import { byScore } from './rank.ts';

/** What it adds to hold all the query's words in their order, as the source of a pasted error does. */
const CLOSENESS_WEIGHT = 0.3;
/** Candidates are read, and put in their final order, this many at a time and then ever more. */
const FIRST_ROUND = 24;

export interface Ordering extends Pick<Candidates, 'weights' | 'conclusions'> {
  terms: string[];
  collapse: boolean;
  read(candidates: Tiered[]): Promise<Passage[]>;
}

const inOrder = (a: Passage, b: Passage) => b.tier - a.tier || byScore(a, b);

/**
 * The first `count` groups of near-duplicates or more, in their final order. No round depends on `count`, so one page
 * goes on where another ended.
 */
export async function firstGroups(candidates: Tiered[], count: number, ordering: Ordering): Promise<Group[]> {
  const { terms, weights, conclusions, collapse, read } = ordering;
  const groups: Group[] = [];
  let queue = candidates;
  for (let size = FIRST_ROUND; queue.length > 0 && groups.length < count; size *= 2) {
    const next = queue.slice(0, size);
    // A conclusion is read with the attempts that it is to go before.
    const isDue = (each: Tiered) =>
      conclusions.has(keyOf(each)) && next.some(({ session, tier }) => session === each.session && tier === each.tier);
    const passages = await read([...next, ...queue.slice(size).filter(isDue)]);
    queue = queue.slice(size).filter((each) => !isDue(each));

    for (const passage of passages) passage.score *= 1 + CLOSENESS_WEIGHT * closeness(passage, terms, weights);
    promote(passages.sort(inOrder), conclusions);
    if (collapse) joinGroups(groups, passages.sort(inOrder));
    else groups.push(...passages.sort(inOrder).map((passage): Group => [passage]));
  }
  return groups;
}
