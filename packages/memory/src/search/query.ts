import { findPeriod, type Period } from './dates.ts';
import { phrasePattern } from './patterns.ts';
import { STOP_WORDS, withoutJoints } from './stop-words.ts';
import { RUNS, wordsOf } from './words.ts';

/** A pasted stack trace says what it has to say well within these. */
const MOST_TEXT = 8000;
const MOST_TERMS = 48;
const MOST_REQUIRED = 12;

const QUOTED = /["“”]([^"“”]+)["“”]/g;

export interface Query {
  /** As it was typed. */
  text: string;
  /** Those outside quotes that say something, as they were typed. */
  words: string[];
  /** Each once, in the order typed. */
  terms: string[];
  /** Each must match the folded text of a hit. */
  phrases: RegExp[];
  /** Terms that any text with all the phrases holds. */
  required: string[];
  /** Whether anything stands outside the quotes. */
  hasLooseWords: boolean;
  period?: Period;
}

/** Reads whatever a person typed. Only double quotes mean anything, and one without its partner is passed over. */
export async function parseQuery(typed: string, now: Date): Promise<Query> {
  const text = typed.slice(0, MOST_TEXT);
  const quoted = [...text.matchAll(QUOTED)].map(([, phrase = '']) => phrase).filter((each) => wordsOf(each).length > 0);
  const loose = text.replace(QUOTED, ' ');
  const dated = await findPeriod(loose, now);

  const all = wordsOf(withoutJoints(dated ? [dated.rest, ...quoted].join(' ') : text)).flatMap(
    ({ term, parts, isPair }) => (isPair ? term : [term, ...parts]),
  );
  const telling = all.filter((term) => !STOP_WORDS.has(term));
  const required = quoted.flatMap((phrase) => wordsOf(phrase).map(({ term }) => term));
  const words = [...new Set((dated?.rest ?? loose).match(RUNS))];
  const isTelling = (word: string) => word === text.trim() || !STOP_WORDS.has(wordsOf(word)[0]?.term ?? '');
  return {
    text: text.trim(),
    words: words.filter(isTelling).slice(0, MOST_TERMS),
    terms: [...new Set(telling.length > 0 || (dated && quoted.length === 0) ? telling : all)].slice(0, MOST_TERMS),
    phrases: quoted.map(phrasePattern),
    required: [...new Set(required)].sort((a, b) => b.length - a.length).slice(0, MOST_REQUIRED),
    hasLooseWords: wordsOf(loose).length > 0,
    period: dated?.period,
  };
}
