import * as z from 'zod';
import { Action, Outcome, PlanStatus, TaskStatus, Timestamp } from './event.ts';

const id = z.string().describe('The event that holds the whole text');

const turn = z.number().describe('How many prompts had been typed by then');
const step = z.number().describe('How many calls the agent had made by then');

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
  turn: turn.optional(),
  follows: z.boolean().optional().describe('It steers the request before it, and is none of its own'),
  answer: z
    .object({
      id,
      text: z.string(),
      asks: z.boolean().optional().describe('It changed nothing, and asks how to go on'),
    })
    .optional()
    .describe('The message with which the agent ended the turn'),
});
export type Prompt = z.infer<typeof Prompt>;

export const Task = z.object({
  key: z.string(),
  title: z.string(),
  detail: z.string().optional(),
  status: TaskStatus,
  waitsFor: z.array(z.string()),
});
export type Task = z.infer<typeof Task>;

export const CheckKind = z.enum(['test', 'lint', 'build', 'format']);
export type CheckKind = z.infer<typeof CheckKind>;

export const Failure = z.object({
  id,
  isCommand: z.boolean(),
  subject: z.string().describe('The command, or the tool and its file'),
  message: z.string(),
  signature: z.array(z.string()).describe('What was run. A later success that covers as much clears the failure.'),
  turn,
  cleared: z.boolean(),
  step: step.optional(),
  check: CheckKind.optional(),
  folder: z.string().optional().describe('Where the command went first'),
  runs: z.number().optional().describe('How often it has failed since it last passed'),
  passedOver: z.boolean().optional().describe('The agent went on as if it had expected it'),
  tried: z
    .array(z.object({ step, said: z.string().optional(), paths: z.array(z.string()) }))
    .optional()
    .describe('The edits made since it first failed, under what the agent said of them'),
});
export type Failure = z.infer<typeof Failure>;

export const OpenCall = z.object({
  id,
  tool: z.string(),
  action: Action.optional(),
  agent: z.string().optional(),
  detail: z.string().optional().describe('What its input says beyond its action'),
  defines: z.array(z.string()).optional().describe('The functions and types that an edit names'),
  step: step.optional(),
});
export type OpenCall = z.infer<typeof OpenCall>;

export const Step = z
  .object({
    id,
    turn,
    step,
    subject: z.string().describe('The call, in a line'),
    outcome: Outcome.describe('Judged by its output as well as its status'),
    gist: z.string().describe('The telling part of its result'),
    byUser: z.boolean().optional(),
    missed: z.boolean().optional().describe('A search that found nothing, or a run from the wrong folder'),
    isPlain: z.boolean().optional().describe('The call had no known action'),
  })
  .describe('A finished call');
export type Step = z.infer<typeof Step>;

export const Remark = z.object({ id, turn, step, text: z.string() }).describe('A message of the agent');
export type Remark = z.infer<typeof Remark>;

const Rule = z
  .object({ id, turn, text: z.string(), weight: z.number().describe('How surely it is a rule') })
  .describe('Words of the user that seem meant to outlast their turn');

export const Mention = z.object({ name: z.string(), weight: z.number().describe('As it was at `step`'), step });
export type Mention = z.infer<typeof Mention>;

export const SessionState = z
  .object({
    version: z.number().optional().describe('Of the fold that began it; absent for the first'),
    goal: Prompt.optional().describe('The first request'),
    request: Prompt.optional().describe('The last request that was more than a short reply'),
    prompts: z.array(Prompt).describe('The first prompt and the latest ones'),
    promptCount: z.number(),
    lastReply: z.object({ id, text: z.string(), turn, step: step.optional() }).optional(),
    interrupted: z.boolean().describe('The user stopped the last turn'),
    plan: z
      .object({ id, text: z.string(), status: PlanStatus, turn: turn.optional(), finished: z.boolean().optional() })
      .optional(),
    tasks: z.array(Task).describe('The present task list'),
    done: z.array(z.string()).describe('Every finished task, also from lists since replaced'),
    blocked: z.array(Failure).describe('Calls that the user or a permission rule refused'),
    decisions: z.array(z.object({ id, question: z.string(), answer: z.string() })),
    files: z.array(
      z.object({
        path: z.string(),
        reads: z.number(),
        edits: z.number(),
        at: Timestamp,
        git: z
          .enum(['untracked', 'staged', 'committed', 'unknown'])
          .optional()
          .describe('What has been seen to become of its last edit'),
        commitsSince: z.number().optional().describe('How many commits have followed the one that took it'),
        defines: z.array(z.string()).optional().describe('The functions and types that its edits named'),
      }),
    ),
    commands: z.array(
      z.object({ id, command: z.string(), outcome: Outcome, turn: z.number(), byUser: z.boolean().optional() }),
    ),
    errors: z.array(Failure),
    git: z.array(z.object({ id, operation: z.string(), summary: z.string() })),
    skills: z.array(z.string()),
    agents: z.array(
      z.object({ id, name: z.string(), task: z.string(), report: z.string().optional(), turn: turn.optional() }),
    ),
    mcpServers: z.array(z.string()),
    compactions: z.number(),
    openCalls: z.array(OpenCall).describe('Calls that have no result yet'),
    stepCount: z.number().optional(),
    steps: z.array(Step).optional(),
    remarks: z.array(Remark).optional(),
    rules: z.array(Rule).optional(),
    jobs: z
      .array(z.object({ key: z.string(), started: OpenCall }))
      .optional()
      .describe('Running in the background'),
    checks: z
      .array(
        z.object({
          kind: CheckKind,
          command: z.string(),
          signature: z.array(z.string()),
          outcome: Outcome,
          gist: z.string(),
          editsSince: z.number(),
        }),
      )
      .optional()
      .describe('The last run of each test, build, linter and formatter'),
    lasting: z
      .array(z.object({ id, turn: turn.optional(), operation: z.string(), summary: z.string() }))
      .optional()
      .describe('What must not be done twice'),
    mentions: z
      .object({ names: z.array(Mention), paths: z.array(Mention), commands: z.array(Mention) })
      .optional()
      .describe('What the work keeps coming back to'),
    summary: z
      .object({ id, text: z.string(), turn, step })
      .optional()
      .describe("The client's own, from its last compaction"),
    stashedIn: z.number().optional().describe("The turn in which the work went into git's stash, if it is there still"),
    dirty: z
      .array(z.string())
      .optional()
      .describe('What the last `git status` gave as changed, if git has done nothing since'),
    earlyResults: z
      .array(z.object({ id, call: z.string(), outcome: Outcome, text: z.string() }))
      .optional()
      .describe('Results that came before their calls'),
    updatedAt: Timestamp.optional(),
  })
  .describe('What a session amounts to so far. Lists are oldest first and bounded; the archive holds the rest.');
export type SessionState = z.infer<typeof SessionState>;
