import type { Scope, TermIndex } from '@carryon/core';
import type { GuardedStore } from '../archive.ts';
import { eventWords } from '../event-text.ts';
import { formsOf, withoutLevel } from './entry.ts';
import { escapeRegExp } from './patterns.ts';
import { wordsOf } from './words.ts';

/** Shorter words are one slip away from too many others. */
const SHORTEST_MISTYPED = 5;
/** A shorter word that was corrected may well have been meant as it was typed. */
export const SURELY_MISTYPED = 7;
const SHORTEST_BEGUN = 4;
const LONGEST = 40;
/** How many terms of the index may stand for one word. */
const MOST_ALTERNATIVES = 30;
const SAMPLED = 6;

/** The endings that the stemmer takes off or changes. A word that is cut inside one has a stem that it does not begin. */
const ENDINGS =
  `e s es y ies ied ed er ing ly al ally ality ate ated ately ating ation ational ative ator able ably ability ible
  ibility bility ance ancy ence ency ant ent ently ement ment ful fully ness ic ical ically icate ication ion ism ity ive ively
  ivity ize ized izer izing ization ous ously`.split(/\s+/);

/** What a word may have been meant as. */
export interface Correction {
  /** As it was typed, and its own term. */
  word: string;
  term: string;
  /** Terms of the index that stand for it. */
  alternatives: string[];
  /** Matches what was meant, as it is written. A stem alone does not show that. */
  pattern: RegExp;
}

const termOf = (word: string) => wordsOf(word)[0]?.term ?? '';

/** Every word that is one slip away: a letter left out, added or changed, or two swapped. */
function slipsOf(word: string): string[] {
  const codes = [...word].flatMap((letter) => (letter > '~' ? letter.charCodeAt(0) : []));
  // Of another alphabet, the letters near those that were typed.
  const first = codes.length > 0 ? Math.min(...codes) - 16 : 0;
  const foreign = codes.length > 0 ? Array.from({ length: 64 }, (_, index) => String.fromCharCode(first + index)) : [];
  const letters = [...'abcdefghijklmnopqrstuvwxyz_', ...foreign.filter((letter) => /\p{Ll}/u.test(letter))];
  return Array.from({ length: word.length + 1 }, (_, at) => {
    const [before, rest] = [word.slice(0, at), word.slice(at)];
    const added = letters.flatMap((letter) => [before + letter + rest, before + letter + rest.slice(1)]);
    return [before + rest.slice(1), before + rest.slice(1, 2) + rest.slice(0, 1) + rest.slice(2), ...added];
  }).flat();
}

function endingsOf(word: string): string[] {
  return ENDINGS.flatMap((ending) =>
    [...ending].flatMap((_, typed) => (word.endsWith(ending.slice(0, typed)) ? word + ending.slice(typed) : [])),
  );
}

/** The words in the index that `word` begins, and if it `mayBeMistyped`, those that it is one slip away from. */
export async function correctionOf(
  index: Pick<TermIndex, 'findTerms'>,
  word: string,
  scope: Scope,
  mayBeMistyped: boolean,
): Promise<Correction | undefined> {
  const typed = word.toLowerCase();
  const [first, second] = wordsOf(word);
  if (!index.findTerms || !first || second || first.isPair || !/\p{L}/u.test(word)) return undefined;
  if (word.length < SHORTEST_BEGUN || word.length > LONGEST) return undefined;

  const slips = mayBeMistyped && word.length >= SHORTEST_MISTYPED ? [...new Set(slipsOf(typed))] : [];
  const guesses = new Set([...slips, ...endingsOf(typed)].map(termOf));
  // A digit keeps the stemmer off.
  const prefix = termOf(`${typed}0`).slice(0, -1);
  const found = await index.findTerms([...guesses].flatMap(formsOf), prefix, {
    ...scope,
    limit: 20 * MOST_ALTERNATIVES,
  });
  const held = new Set(found.map(withoutLevel));
  const meant = slips.filter((slip) => held.has(termOf(slip)));
  held.delete(first.term);
  if (held.size + meant.length === 0) return undefined;

  const isGuess = (term: string) => Number(guesses.has(term));
  return {
    word,
    term: first.term,
    alternatives: [...held]
      .sort((a, b) => isGuess(b) - isGuess(a) || a.length - b.length || (a < b ? -1 : 1))
      .slice(0, MOST_ALTERNATIVES),
    pattern: new RegExp(
      [`${escapeRegExp(typed)}\\w*`, ...meant.sort((a, b) => b.length - a.length).map(escapeRegExp)].join('|'),
      'i',
    ),
  };
}

/**
 * Without the alternatives of which no recent entry has what was meant, as `earliest` is one slip from a word with the
 * stem of `early`. Undefined if none is left.
 */
export async function confirmed(
  store: GuardedStore,
  correction: Correction,
  scope: Scope,
): Promise<Correction | undefined> {
  const kept = correction.alternatives.map(async (term) => {
    const postings = await Promise.all(formsOf(term).map((form) => store.postings(form, { ...scope, limit: SAMPLED })));
    const events = await store.eventsAt(postings.flat());
    return events.some((event) => correction.pattern.test(eventWords(event))) ? term : [];
  });
  const alternatives = (await Promise.all(kept)).flat();
  return alternatives.length > 0 ? { ...correction, alternatives } : undefined;
}
