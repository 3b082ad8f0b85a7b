import { RUNS, termsOf } from './words.ts';

interface Tally {
  term: string;
  count: number;
}

/** The cache starts again after this many runs, or this much text in them. */
const MOST_RUNS = 100_000;
const MOST_TEXT = 2_000_000;

const byRun = new Map<string, Tally[]>();
const byTerm = new Map<string, Tally>();
let textKept = 0;

function learn(slice: string): Tally[] {
  // A copy, since a slice keeps the whole text alive that it was cut from.
  const run = ` ${slice}`.slice(1);
  const tallies = termsOf(run).map((term) => {
    const tally = byTerm.get(term) ?? { term, count: 0 };
    byTerm.set(term, tally);
    return tally;
  });
  byRun.set(run, tallies);
  textKept += run.length;
  return tallies;
}

const talliesOf = (run: string) => byRun.get(run) ?? learn(run);

/** Calls `visit` once for each term of `text`. Ingest spends most of its time here, so a known word costs one look-up. */
export function countTerms(text: string, visit: (term: string, count: number) => void): void {
  if (byRun.size > MOST_RUNS || textKept > MOST_TEXT) {
    byRun.clear();
    byTerm.clear();
    textKept = 0;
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
  /** The word as it is written, where it stands for one that was mistyped or cut short. */
  meant?: string;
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
