import type { Candidates } from './candidates.ts';
import { SURELY_MISTYPED } from './corrections.ts';
import type { Query } from './query.ts';
import { countTerms, type Occurrence, occurrences } from './tally.ts';
import { folded } from './words.ts';

/** What a text holds of a query. */
export interface Reading {
  /** The query's terms in the text. A word that stands for a mistyped one has that one's term. */
  found: Occurrence[];
  /** All of its terms. */
  vocabulary: Set<string>;
  /** The share of the query that it holds, with rare words counting for more. */
  coverage: number;
}

/** Finds a query's terms in texts. */
export class Reader {
  readonly #wanted: Set<string>;
  /** Each text is read once: a file that was opened in twenty sessions is twenty candidates. */
  readonly #readings = new Map<string, Reading | undefined>();

  constructor(
    private readonly query: Query,
    private readonly candidates: Pick<Candidates, 'weights' | 'corrections'>,
  ) {
    this.#wanted = new Set([...query.terms, ...candidates.corrections.flatMap(({ alternatives }) => alternatives)]);
  }

  /** Undefined if the text lacks one of the query's phrases. */
  read(text: string): Reading | undefined {
    if (!this.#readings.has(text)) this.#readings.set(text, this.#read(text));
    return this.#readings.get(text);
  }

  find(text: string): Occurrence[] {
    const { corrections, weights } = this.candidates;
    return occurrences(text, this.#wanted).flatMap((occurrence) => {
      const { term, start, end } = occurrence;
      const written = text.slice(start, end);
      const correction = corrections.find(
        (each) => (each.term === term || each.alternatives.includes(term)) && each.pattern.test(written),
      );
      const meant = correction?.pattern.exec(written)?.[0];
      if (!correction || meant?.toLowerCase() === correction.word.toLowerCase())
        return weights.has(term) ? occurrence : [];
      return { ...occurrence, term: weights.has(term) ? term : correction.term, meant };
    });
  }

  #read(text: string): Reading | undefined {
    if (!this.query.phrases.every((phrase) => phrase.test(folded(text)))) return undefined;
    const vocabulary = new Set<string>();
    countTerms(text, (term) => vocabulary.add(term));
    const found = this.find(text);

    const { weights, corrections } = this.candidates;
    let [held, all] = [0, 0];
    for (const [term, weight] of weights) {
      const isDoubtful =
        !vocabulary.has(term) && corrections.some((each) => each.term === term && each.word.length < SURELY_MISTYPED);
      if (found.some((each) => each.term === term)) held += isDoubtful ? weight / 2 : weight;
      all += weight;
    }
    return { found, vocabulary, coverage: held / (all || 1) };
  }
}
