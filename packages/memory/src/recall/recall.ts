import type { Archive } from '../archive.ts';
import { type Hit, search } from '../search/search.ts';
import { wordsOf } from '../search/words.ts';
import { contextOf } from './context.ts';
import { pastQuestion } from './cues.ts';

const MOST_HITS = 3;
/** A good hit holds this share of what was asked. */
const LEAST_COVERAGE = 0.4;
/** It also has this share of the best hit's score. */
const LEAST_OF_BEST = 0.6;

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
  const skip = await contextOf(archive.store, sessionId, prompt);
  const kinds = ['prompt', 'reply', 'plan', 'decision', 'handoff', 'call'] as const;
  const { hits } = await search(archive, question, {
    project,
    kinds,
    now,
    skip,
    limit: 2 * MOST_HITS,
    snippetLength: 300,
  });
  const good = hits.filter(isGood);
  return good.filter(({ score }) => score >= LEAST_OF_BEST * (good[0]?.score ?? 0)).slice(0, MOST_HITS);
}

/** One word in common is chance, unless it is nearly all that was asked. */
function isGood({ coverage, snippet, highlights }: Hit): boolean {
  const shared = new Set(
    highlights.flatMap(([start, end]) => wordsOf(snippet.slice(start, end)).map(({ term }) => term)),
  );
  return coverage >= (shared.size > 1 ? LEAST_COVERAGE : 2 * LEAST_COVERAGE);
}
