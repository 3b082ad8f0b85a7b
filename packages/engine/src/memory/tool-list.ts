import * as z from 'zod';

const count = (most: number) => z.int().min(1).max(most).optional();
const date = z.union([z.iso.date(), z.iso.datetime({ offset: true })], 'Give a date such as 2026-03-01').optional();

/** The agent's tools, which only read. Each step costs more context than the one before, and their words say so. */
export const TOOLS = {
  search: {
    description:
      "Search this project's past sessions and whatever compaction dropped from this one: prompts, replies, tool calls " +
      'and their output. Use it before asking the user to repeat something. Gives ids and snippets; `show` gives the rest.',
    input: z.object({
      query: z.string().describe('A question, an error message, a path or a name. "Quotes" ask for an exact phrase.'),
      kind: z.enum(['prompt', 'reply', 'call', 'result', 'plan', 'decision', 'handoff']).optional(),
      tool: z.string().optional().describe('Only calls to this tool, and their results'),
      file: z.string().optional().describe('Only calls that read or changed this file'),
      session: z.string().optional(),
      since: date,
      until: date,
      limit: count(30),
    }),
  },
  show: {
    description: 'Fetch one past event in full, by an id from `search`, `timeline` or a carryon-history note.',
    input: z.object({
      id: z.string(),
      around: z.int().min(0).max(20).optional().describe('Also list this many events on either side'),
      offset: z.int().min(0).optional().describe('Where to go on in a long event'),
    }),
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
    description: "Get to know this project: recent sessions' goals and decisions, and the files changed most.",
    input: z.object({}),
  },
};

export type ToolName = keyof typeof TOOLS;
export type ToolInput<Name extends ToolName> = z.infer<(typeof TOOLS)[Name]['input']>;

/** For a harness that registers tools itself. */
export function toolSpecs() {
  return Object.entries(TOOLS).map(([name, { description, input }]) => ({
    name,
    description,
    // A date's pattern is long, and every request would carry it.
    inputSchema: z.toJSONSchema(input, { io: 'input', override: ({ jsonSchema }) => delete jsonSchema.pattern }),
  }));
}
