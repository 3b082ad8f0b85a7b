import type { Archive } from '../archive.ts';
import { isOwnHit } from '../own-calls.ts';
import { type Hit, search } from '../search/search.ts';
import { withoutJoints } from '../search/stop-words.ts';
import { wordsOf } from '../search/words.ts';
import { tellingTerms } from '../work/lookup.ts';
import { contextOf } from './context.ts';
import { pastQuestion } from './cues.ts';

const MOST_HITS = 3;
/** A good hit holds this share of what was asked. */
const LEAST_COVERAGE = { pointed: 0.4, unclear: 0.6, oneWord: 0.8 };
/** Its snippet shows half of the words asked, or of many this many. */
const WORDS_TOGETHER = 5;
/** It also has this share of the best hit's score. */
const LEAST_OF_BEST = 0.6;
/** If a conversation has had this share of a question's words, the question is about it. */
const FAMILIAR = 0.75;
/** What tools print is mostly files and listings, which are worth recalling only for an error in them. */
const OF_ERROR = /error|exception|fail|crash|panic|warning/i;
const KINDS = ['prompt', 'reply', 'plan', 'decision', 'handoff', 'call'] as const;

export interface RecallOptions {
  project: string;
  /** The session that the prompt was typed in. */
  sessionId: string;
  /** Phrases that point to the past, beside the built-in ones. */
  cues?: readonly string[];
  now?: Date;
}

/** What is worth adding to a prompt unasked: for most prompts nothing, and never what the context already holds. */
export async function recall(
  archive: Archive,
  prompt: string,
  { project, sessionId, cues, now }: RecallOptions,
): Promise<Hit[]> {
  const question = pastQuestion(prompt, cues);
  if (!question) return [];
  const { subject, topic, isPointed } = question;
  const terms = tellingTerms(subject);
  const context = await contextOf(archive.store, sessionId, prompt);
  // "Did you update the docs?" is about this conversation.
  if (!isPointed && (terms.length === 0 || context.familiarity(terms) >= FAMILIAR)) return [];
  const goodHits = async (query: string) => {
    const { hits } = await search(archive, query, {
      project,
      kinds: OF_ERROR.test(query) ? [...KINDS, 'result'] : KINDS,
      now,
      // Unasked, a guess at what was meant is not good enough.
      correct: false,
      skip: (hit) => context.holds(hit) || isOwnHit(hit),
      limit: 2 * MOST_HITS,
      snippetLength: 300,
    });
    return hits.filter((hit) => isGood(hit, isPointed, tellingTerms(withoutJoints(query)).length));
  };
  let good = await goodHits(subject);
  const { length } = tellingTerms(topic);
  if (good.length === 0 && length > 1 && length < terms.length) good = await goodHits(topic);
  return good.filter(({ score }) => score >= LEAST_OF_BEST * (good[0]?.score ?? 0)).slice(0, MOST_HITS);
}

/** One word in common is chance, unless it is nearly all that was asked. */
function isGood({ coverage, snippet, highlights }: Hit, isPointed: boolean, asked: number): boolean {
  const shared = new Set(
    highlights.flatMap(([start, end]) => wordsOf(snippet.slice(start, end)).map(({ term }) => term)),
  );
  // A long text holds any words somewhere. Those that count stand together.
  if (shared.size < Math.min(asked / 2, WORDS_TOGETHER)) return false;
  return coverage >= LEAST_COVERAGE[shared.size < 2 ? 'oneWord' : isPointed ? 'pointed' : 'unclear'];
}
