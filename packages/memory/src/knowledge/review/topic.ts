import { oneLine } from '@carryon/core';
import type { Entry } from '../entries/entry.ts';
import { proseLines } from '../files/markdown.ts';
import type { Library } from '../library.ts';
import { searchEntries } from '../lookup/search.ts';
import type { Finding } from './finding.ts';
import { type ReviewOptions, reviewHealth } from './health.ts';

export interface TopicEntry extends Pick<Entry, 'id' | 'title' | 'status' | 'updated'> {
  /** Its opening sentences. */
  summary: string;
  /** Each can be answered by looking at the code, and a "no" means that the entry is wrong. */
  questions: string[];
}

const MOST_ENTRIES = 12;
const MOST_CLAIMS = 3;

/** Sentences that name code, a number or a rule are those that can be checked, and that go out of date. */
const CHECKABLE = [/`/, /\d/, /\b(?:must|never|always|only|requires?|default|cannot)\b/i, /\w[./_]\w/];

const ASK: Partial<Record<Finding['type'], (detail: string) => string>> = {
  'changed-file': (detail) => `It ${detail}. Does it still describe that file?`,
  'missing-file': (detail) => `It ${detail}. Where is that code now?`,
  stale: (detail) => `It ${detail}. Has anything taken its place?`,
};

function sentencesOf(body: string): string[] {
  const prose = proseLines(body).map(({ line }) => (/^(?:#|<!--)/.test(line) ? '' : line.replace(/^\s*[-*+] /, '\n')));
  return prose
    .join('\n')
    .split(/(?<=[.!?])\s+|(?<=。)|\n\n/)
    .map((sentence) => oneLine(sentence, 300))
    .filter(Boolean);
}

/** What the entries say about a topic, in their own words and with no model, and what to ask to see if that is still so. */
export async function reviewTopic(library: Library, topic: string, options?: ReviewOptions): Promise<TopicEntry[]> {
  const shelves = Object.values(library.entries);
  const { hits } = await searchEntries(library, topic, { shelves, limit: MOST_ENTRIES });
  const { entries, findings } = await reviewHealth(library, options);
  const found = hits.flatMap((hit) => entries.find(({ id }) => id === hit.id) ?? []);

  return found.map(({ id, title, status, updated, body, model }) => {
    const sentences = sentencesOf(body);
    const checks = (sentence: string) => CHECKABLE.filter((pattern) => pattern.test(sentence)).length;
    const claims = sentences.toSorted((a, b) => checks(b) - checks(a)).slice(0, MOST_CLAIMS);
    const questions = [
      ...findings.flatMap(({ subject, type, detail }) => (subject === id && ASK[type]?.(detail)) || []),
      ...(model ? [`A model (${model}) wrote it. Has a person checked it?`] : []),
      ...claims
        .filter((claim, rank) => rank === 0 || checks(claim) > 0)
        .map((claim) => `Is this still true? "${claim}"`),
    ];
    const isRetired = status === 'superseded' || status === 'deprecated';
    return {
      id,
      title,
      status,
      updated,
      summary: sentences.slice(0, 2).join(' '),
      questions: isRetired ? [] : questions,
    };
  });
}
