import { RUNS, termsOf } from './words.ts';

interface Tally {
  term: string;
  count: number;
}

/** The cache starts again after this many runs, or this much text, which its keys may keep alive as slices. */
const MOST_RUNS = 100_000;
const MOST_TEXT = 32_000_000;

const byRun = new Map<string, Tally[]>();
const byTerm = new Map<string, Tally>();
let textSeen = 0;

function talliesOf(run: string): Tally[] {
  let tallies = byRun.get(run);
  if (tallies) return tallies;
  tallies = termsOf(run).map((term) => {
    const tally = byTerm.get(term) ?? { term, count: 0 };
    byTerm.set(term, tally);
    return tally;
  });
  byRun.set(run, tallies);
  return tallies;
}

/** Calls `visit` once for each term of `text`. Ingest spends most of its time here, so a known word costs one look-up. */
export function countTerms(text: string, visit: (term: string, count: number) => void): void {
  textSeen += text.length;
  if (byRun.size > MOST_RUNS || textSeen > MOST_TEXT) {
    byRun.clear();
    byTerm.clear();
    textSeen = 0;
  }
  const met: Tally[] = [];
  for (const run of text.match(RUNS) ?? []) {
    for (const tally of talliesOf(run)) if (tally.count++ === 0) met.push(tally);
  }
  for (const tally of met) {
    visit(tally.term, tally.count);
    tally.count = 0;
  }
}

/** Where a term stands in a text. `ordinal` counts runs, so that words can be told to be next to each other. */
export interface Occurrence {
  term: string;
  start: number;
  end: number;
  ordinal: number;
}

export function occurrences(text: string, wanted: Pick<ReadonlySet<string>, 'has'>): Occurrence[] {
  const found: Occurrence[] = [];
  let ordinal = 0;
  for (const { 0: run, index } of text.matchAll(RUNS)) {
    let from = 0;
    for (const { term } of talliesOf(run)) {
      if (!wanted.has(term)) continue;
      // A run of Chinese is a whole clause, so narrow it down to the term where that stands as it is.
      const offset = term.charCodeAt(0) >= 0xe00 ? run.indexOf(term, from) : -1;
      from = Math.max(from, offset);
      const [start, end] = offset < 0 ? [index, index + run.length] : [index + offset, index + offset + term.length];
      found.push({ term, start, end, ordinal });
    }
    ordinal++;
  }
  return found;
}
