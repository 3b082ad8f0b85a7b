import * as z from 'zod';
import { BatonForm, Occasion } from './baton.ts';
import { Timestamp } from './event.ts';

export const Recall = z
  .object({
    to: z.string().optional().describe('The session that received it; absent for an MCP client, which names none'),
    agent: z.string().optional().describe('The subagent of that session that received it, if one did'),
    occasion: z
      .enum(['prompt', 'failure', 'tool', 'notice', 'start', 'file'])
      .describe("What led to it. A notice is carryon's own words, and quotes nothing."),
    deliveredAt: Timestamp,
    bytes: z.number(),
    ids: z.array(z.string()).describe('The events, sessions, entries and plans that it quoted'),
    text: z
      .string()
      .optional()
      .describe('As delivered. It goes when anything that it quoted is forgotten or masked anew.'),
    isPrompt: z.boolean().optional().describe("A notice that started a turn, in the place of the user's prompt"),
    baton: z
      .object({ form: BatonForm, occasion: Occasion })
      .optional()
      .describe("This is what is left of a baton's receipt, once the session in `ids` has been removed"),
  })
  .describe('The receipt for history given to an agent outside a baton.');
export type Recall = z.infer<typeof Recall>;
