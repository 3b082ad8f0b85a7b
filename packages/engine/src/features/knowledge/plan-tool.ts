import * as z from 'zod';
import type { StoredTool } from '../feature.ts';

const text = z.string().optional();
/** A model may give a step's number as a number. */
const steps = z.array(z.coerce.string()).optional();

const PlanInput = z.object({
  action: z.enum(['list', 'show', 'new', 'update', 'pause', 'resume', 'complete']),
  plan: text.describe('An id or title; by default the one at hand. For new, the title.'),
  body: text.describe('The goal and approach. In an update, the whole plan anew.'),
  why: text.describe('The reason for a change'),
  add: steps,
  start: steps,
  done: steps,
  reopen: steps,
  drop: steps,
  note: text.describe('For whoever takes it up next'),
  issue: text,
});
export type PlanInput = z.infer<typeof PlanInput>;

export const planTool: StoredTool<PlanInput> = {
  name: 'plan',
  description: 'Keep a plan for work that spans sessions. Name its steps by number or by their words.',
  input: PlanInput,
  readOnly: false,
  deferred: true,
  stored: async (input, call) => (await import('./plan.ts')).planAsAgent(input, call),
};
