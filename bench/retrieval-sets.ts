import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import * as z from 'zod';

export interface Turn {
  role: string;
  text: string;
  at: string;
}

/** Sessions to search, and questions whose right sessions are known. */
export interface Haystack {
  sessions: { id: string; turns: Turn[] }[];
  questions: { text: string; askedAt?: Date; answers: string[] }[];
}

/** As in `2023/03/27 (Mon) 23:35`. */
const Moment = z.string().transform((text) => new Date(text.replace(/\(\w+\) /, '')));

const LongMemEval = z
  .object({
    question: z.string(),
    question_date: Moment,
    answer_session_ids: z.array(z.string()),
    haystack_session_ids: z.array(z.string()),
    haystack_dates: z.array(Moment),
    haystack_sessions: z.array(z.array(z.object({ role: z.string(), content: z.string() }))),
  })
  .transform(
    (line): Haystack => ({
      sessions: line.haystack_sessions.map((turns, index) => ({
        id: line.haystack_session_ids[index] ?? '',
        turns: turns.map(({ role, content }) => ({
          role,
          text: content,
          at: line.haystack_dates[index]?.toISOString() ?? '',
        })),
      })),
      questions: [{ text: line.question, askedAt: line.question_date, answers: line.answer_session_ids }],
    }),
  );

const CommitSearch = z
  .object({
    sessions: z.array(
      z.object({
        id: z.string(),
        turns: z.array(z.object({ role: z.string(), text: z.string(), ts: z.string().nullish() })),
      }),
    ),
    queries: z.array(z.object({ query: z.string(), session: z.string() })),
  })
  .transform(
    ({ sessions, queries }): Haystack => ({
      sessions: sessions.map(({ id, turns }) => ({
        id,
        turns: turns.map(({ role, text, ts }) => ({ role, text, at: new Date(ts || 0).toISOString() })),
      })),
      questions: queries.map(({ query, session }) => ({ text: query, answers: [session] })),
    }),
  );

const DATA_FILE = /\.jsonl?(?:\.gz)?$/;

const LabelledSet = z.union([LongMemEval, CommitSearch]);

/** A folder of transcripts has such files too. */
export function hasHaystacks(folder: string): boolean {
  const [first] = valuesIn(folder);
  return LabelledSet.safeParse(first).success;
}

/** Reads a folder of `.json` and `.jsonl` files, gzipped or not, in LongMemEval's format or commit-search's. */
export function* readHaystacks(folder: string): Generator<Haystack> {
  for (const value of valuesIn(folder)) yield LabelledSet.parse(value);
}

function* valuesIn(folder: string): Generator<unknown> {
  for (const name of readdirSync(folder)
    .filter((each) => DATA_FILE.test(each))
    .sort()) {
    const bytes = readFileSync(join(folder, name));
    const text = (name.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString();
    for (const json of name.includes('.jsonl') ? text.trim().split('\n') : [text]) yield* [JSON.parse(json)].flat();
  }
}
