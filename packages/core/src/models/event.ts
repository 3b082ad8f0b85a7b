import * as z from 'zod';

export const Timestamp = z.iso.datetime().describe('UTC, in ISO 8601');

export const Outcome = z.enum(['ok', 'error', 'denied', 'interrupted', 'unknown']);
export type Outcome = z.infer<typeof Outcome>;

export const TaskStatus = z.enum(['pending', 'active', 'blocked', 'done']);
export type TaskStatus = z.infer<typeof TaskStatus>;

export const PlanStatus = z.enum(['proposed', 'approved', 'rejected']);

export const Action = z
  .discriminatedUnion('type', [
    z.object({ type: z.literal('read'), paths: z.array(z.string()) }),
    z.object({ type: z.literal('edit'), paths: z.array(z.string()) }),
    z.object({ type: z.literal('command'), command: z.string(), byUser: z.boolean().optional() }),
    z.object({ type: z.literal('code') }).describe('Hands text to an interpreter, or to another machine'),
    z.object({ type: z.literal('skill'), name: z.string() }),
    z.object({ type: z.literal('agent'), name: z.string(), task: z.string() }),
    z.object({ type: z.literal('mcp'), server: z.string() }),
  ])
  .describe('What a tool call does, whatever the harness calls the tool');
export type Action = z.infer<typeof Action>;

export const TaskChange = z.object({
  key: z.string().describe("The harness's name for the task"),
  title: z.string().optional(),
  detail: z.string().optional().describe('What the task involves'),
  status: z.enum([...TaskStatus.options, 'removed']).optional(),
  waitsFor: z.array(z.string()).optional().describe('Keys of further tasks that must be done first'),
});
export type TaskChange = z.infer<typeof TaskChange>;

export const Usage = z
  .object({ model: z.string(), contextTokens: z.number(), outputTokens: z.number() })
  .describe(
    'On the first event of a model response, so that it counts once. A later one may add output tokens, with no context.',
  );
export type Usage = z.infer<typeof Usage>;

export const JobChange = z
  .object({
    key: z.string().describe("The harness's name for the job"),
    status: z.enum(['running', 'ok', 'error', 'stopped']),
    output: z.string().optional().describe('What it gave, if this event says'),
  })
  .describe('News of a command or subagent that goes on in the background after its call has returned');
export type JobChange = z.infer<typeof JobChange>;

const jobs = z.array(JobChange).optional();

const base = z.object({
  id: z.string().min(1).describe("Derived from the event's identity in its source, so reading twice gives the same id"),
  at: Timestamp,
  agent: z.string().optional().describe('The subagent that this happened in; absent in the main conversation'),
});

export const Event = z
  .discriminatedUnion('kind', [
    base
      .extend({
        kind: z.literal('prompt'),
        text: z.string(),
        via: z.enum(['command', 'feedback']).optional().describe('A slash command, or the reason given for a refusal'),
        aside: z.boolean().optional().describe('It was said while the agent worked on, and began no turn'),
        images: z.number().optional().describe('How many images came with it, which its text does not show'),
      })
      .describe('What a person typed, word for word'),
    base.extend({ kind: z.literal('reply'), text: z.string(), usage: Usage.optional() }),
    base.extend({
      kind: z.literal('call'),
      tool: z.string(),
      input: z.unknown().optional(),
      action: Action.optional(),
      usage: Usage.optional(),
    }),
    base.extend({
      kind: z.literal('result'),
      call: z.string().describe('The id of the call event'),
      tool: z.string().optional(),
      outcome: Outcome,
      text: z.string(),
      jobs,
    }),
    base.extend({
      kind: z.literal('tasks'),
      changes: z.array(TaskChange),
      replace: z.boolean().optional().describe('The changes are the whole new list'),
    }),
    base.extend({ kind: z.literal('plan'), text: z.string(), status: PlanStatus }),
    base.extend({ kind: z.literal('decision'), question: z.string(), answer: z.string() }),
    base.extend({
      kind: z.literal('compaction'),
      trigger: z.enum(['manual', 'auto']).optional(),
      tokensBefore: z.number().optional(),
    }),
    base
      .extend({
        kind: z.literal('rewind'),
        to: z.string().nullable().describe('The last event that still counts; null for none'),
      })
      .describe('The conversation goes on from an earlier point'),
    base
      .extend({
        kind: z.literal('notice'),
        topic: z.enum(['interruption', 'command', 'summary', 'agent', 'error']),
        text: z.string(),
        abandoned: z.boolean().optional().describe('It sums up a branch that the user has left'),
        jobs,
      })
      .describe('Text from the harness, not from the person or the model'),
  ])
  .describe('One harness-neutral fact from a session');
export type Event = z.infer<typeof Event>;

export type EventOf<Kind extends Event['kind']> = Extract<Event, { kind: Kind }>;
