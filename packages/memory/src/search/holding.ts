import type { Address, TermIndex } from '@carryon/core';
import { formsOf } from './entry.ts';
import { RUNS, termsOf, wordsOf } from './words.ts';

/** The longest few terms of a text say as much as all of them. */
const TERMS_ASKED = 5;
/** With more entries than this that have all of a text's words, the index is no help. */
const MOST_WHOLE = 2000;
/** More entries than this have a text's inner words only by chance. */
const MOST_INNER = 100;
const SHORTEST_INNER = 6;

/**
 * The entries of a project that may hold `text`, or undefined if the index cannot narrow them down. It finds a text
 * that stands between word boundaries, and most that are escaped, encoded or part of a longer word. Only reading
 * everything finds the rest, and what is not indexed.
 */
export async function mayHold(index: TermIndex, project: string, text: string): Promise<Address[] | undefined> {
  const found: Address[] = [];
  for (const line of text.split('\n').filter((each) => runsIn(each).length > 0)) {
    const whole = await withAll(index, project, runsIn(line).flatMap(termsOf), MOST_WHOLE);
    if (!whole) return undefined;
    found.push(...whole);
    for (const terms of spellingsOf(line).map(innerTerms)) {
      if (terms.join('').length >= SHORTEST_INNER)
        found.push(...((await withAll(index, project, terms, MOST_INNER)) ?? []));
    }
  }
  return found;
}

const runsIn = (text: string) => text.match(RUNS) ?? [];

/** As it is, in a URL, and in base64 at each of the three offsets that it can have there. */
function spellingsOf(text: string): string[] {
  const bytes = Buffer.from(text);
  const base64 = [0, 1, 2].map((skip) => bytes.toString('base64', skip, bytes.length - ((bytes.length - skip) % 3)));
  return [...new Set([text, encodeURIComponent(bytes.toString()), ...base64])];
}

/** The words, and parts of words, that stay the same whatever is joined to either end of `text`. */
function innerTerms(text: string): string[] {
  return runsIn(text)
    .flatMap(wordsOf)
    .flatMap(({ term, parts, isPair }) => (parts.length > 1 && !isPair ? parts : term))
    .slice(1, -1);
}

/** Undefined if more than `most` entries hold these terms. */
async function withAll(index: TermIndex, project: string, terms: string[], most: number) {
  const longest = [...new Set(terms)].sort((a, b) => b.length - a.length).slice(0, TERMS_ASKED);
  const [first = [], ...all] = longest.map(formsOf);
  const found = await Promise.all(first.map((form) => index.postings(form, { project, all, limit: most + 1 })));
  return found.flat().length > most ? undefined : found.flat();
}
