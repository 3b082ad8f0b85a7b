import * as z from 'zod';

const count = (most: number) => z.int().min(1).max(most).optional();
const when = z.string().optional();

/** The agent's tools. Each step of a look-up costs more context than the one before, and their words say so. */
export const DEFINITIONS = {
  search: {
    description:
      "Search this project's notes, plans and past sessions, and what compaction dropped from this one. " +
      'Use it before asking the user to repeat something. Gives ids and snippets for `show`.',
    input: z.object({
      query: z.string().describe('A question, error, path or name. "Quotes" ask for a phrase.'),
      kind: z
        .enum(['prompt', 'reply', 'call', 'result', 'plan', 'decision', 'handoff', 'note', 'doc', 'adr'])
        .optional(),
      tool: z.string().optional().describe('Only calls to this tool'),
      file: z.string().optional().describe('Only calls that read or changed this file'),
      session: z.string().optional(),
      since: when.describe('2026-03-01, 7d, yesterday, last week'),
      until: when,
      limit: count(30),
      offset: z.int().min(0).optional(),
    }),
  },
  show: {
    description: 'Fetch one past event, note or plan in full, by an id that carryon gave.',
    input: z.object({
      id: z.string(),
      around: z.int().min(0).max(20).optional().describe('Events to list on either side'),
      offset: z.int().min(0).optional().describe('Where to go on in a long one'),
    }),
  },
  ask: {
    description:
      'Ask past sessions. why: the request and reason behind FILE[:LINE] or a commit. ' +
      'fixes: what got past an error. how: commands that worked for a task.',
    input: z.object({ question: z.enum(['why', 'fixes', 'how']), about: z.string().optional() }),
  },
  timeline: {
    description: 'List which past sessions changed a file, and for which request. With no file, the latest changes.',
    input: z.object({ file: z.string().optional(), limit: count(50) }),
  },
  handoff: {
    description: "Read where a past session's work stood: its requests, plan, files, errors and notes.",
    input: z.object({ session: z.string().optional().describe('By default the last one that ended here') }),
  },
  digest: {
    description: "Sum up this project's recent sessions: requests, outcomes, what is open.",
    input: z.object({ since: when, until: when }),
  },
};

export type ToolName = keyof typeof DEFINITIONS;
export type ToolInput<Name extends ToolName> = z.infer<(typeof DEFINITIONS)[Name]['input']>;
