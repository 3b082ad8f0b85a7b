import * as z from 'zod';
import { Action, Outcome, PlanStatus, TaskStatus, Timestamp } from './event.ts';

const id = z.string().describe('The event that holds the whole text');

export const Prompt = z.object({
  id,
  at: Timestamp,
  text: z.string().describe('Word for word, unless `clipped`'),
  clipped: z.boolean().optional(),
  via: z.enum(['command', 'feedback']).optional(),
  after: z
    .object({ id, command: z.string() })
    .optional()
    .describe('What the user had just run, which "fix these" refers to'),
  answering: z.string().optional().describe("The agent's question, without which a short answer means nothing"),
});
export type Prompt = z.infer<typeof Prompt>;

export const Task = z.object({ key: z.string(), title: z.string(), status: TaskStatus, waitsFor: z.array(z.string()) });
export type Task = z.infer<typeof Task>;

export const Failure = z.object({
  id,
  isCommand: z.boolean(),
  subject: z.string().describe('The command, or the tool and its file'),
  message: z.string(),
  signature: z.array(z.string()).describe('A later success clears the failure if its signature is a prefix of this'),
  turn: z.number().describe('How many prompts had been typed by then'),
  cleared: z.boolean(),
});
export type Failure = z.infer<typeof Failure>;

export const OpenCall = z.object({ id, tool: z.string(), action: Action.optional(), agent: z.string().optional() });
export type OpenCall = z.infer<typeof OpenCall>;

export const SessionState = z
  .object({
    goal: Prompt.optional().describe('The first request'),
    request: Prompt.optional().describe('The last request that was more than a short reply'),
    prompts: z.array(Prompt).describe('The first prompt and the latest ones'),
    promptCount: z.number(),
    lastReply: z.object({ id, text: z.string(), turn: z.number() }).optional(),
    interrupted: z.boolean().describe('The user stopped the last turn'),
    plan: z.object({ id, text: z.string(), status: PlanStatus }).optional(),
    tasks: z.array(Task).describe('The present task list'),
    done: z.array(z.string()).describe('Every finished task, also from lists since replaced'),
    blocked: z.array(Failure).describe('Calls that the user or a permission rule refused'),
    decisions: z.array(z.object({ id, question: z.string(), answer: z.string() })),
    files: z.array(z.object({ path: z.string(), reads: z.number(), edits: z.number(), at: Timestamp })),
    commands: z.array(
      z.object({ id, command: z.string(), outcome: Outcome, turn: z.number(), byUser: z.boolean().optional() }),
    ),
    errors: z.array(Failure),
    git: z.array(z.object({ id, operation: z.string(), summary: z.string() })),
    skills: z.array(z.string()),
    agents: z.array(z.object({ id, name: z.string(), task: z.string() })),
    mcpServers: z.array(z.string()),
    compactions: z.number(),
    openCalls: z.array(OpenCall).describe('Calls that have no result yet'),
    updatedAt: Timestamp.optional(),
  })
  .describe('What a session amounts to so far. Lists are oldest first and bounded; the archive holds the rest.');
export type SessionState = z.infer<typeof SessionState>;
