import * as z from 'zod';
import { Timestamp } from './event.ts';
import { Snapshot } from './snapshot.ts';
import { SessionState } from './state.ts';

const lines = z.array(z.string()).optional();

export const Notes = z
  .object({
    next: z.string().optional().describe('The very next step'),
    decisions: lines.describe('What was decided, and why'),
    failed: lines.describe('Approaches that were tried and did not work'),
    avoid: lines.describe('What not to do'),
    questions: lines.describe('Questions that are still open'),
    resumeWith: z.string().optional().describe('The skill, method, iteration, agents and servers to continue with'),
  })
  .describe('What only the agent knows');
export type Notes = z.infer<typeof Notes>;

export const HandoffReason = z.enum(['checkpoint', 'compaction', 'clear', 'exit', 'crash', 'request']);
export type HandoffReason = z.infer<typeof HandoffReason>;

export const Handoff = z
  .object({
    version: z.literal(1),
    sessionId: z.string().describe("The harness's own id. A session has one handoff, so this names it too."),
    harness: z.string(),
    cwd: z.string().optional(),
    branch: z.string().optional(),
    reason: HandoffReason.describe('Why it was last written'),
    writtenAt: Timestamp,
    requestedAt: Timestamp.optional().describe('When the user or the agent last asked for it; absent if automatic'),
    predecessor: z.string().optional().describe('The session whose work this one carries on'),
    position: z.number().describe("How far into the session's events the state reaches"),
    state: SessionState,
    notes: Notes.optional(),
    health: z.object({ score: z.number(), state: z.enum(['healthy', 'warning', 'critical']) }).optional(),
    snapshot: Snapshot.optional(),
  })
  .describe("A session's work, kept for whoever comes next");
export type Handoff = z.infer<typeof Handoff>;
