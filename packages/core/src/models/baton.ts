import * as z from 'zod';
import { Timestamp } from './event.ts';

export const BatonForm = z.enum(['whole', 'brief']);
export type BatonForm = z.infer<typeof BatonForm>;

export const Occasion = z.enum(['compaction', 'handoff', 'crash', 'request', 'clear', 'start', 'resume']);
export type Occasion = z.infer<typeof Occasion>;

export const Baton = z
  .object({
    from: z.string().describe('The session whose handoff was delivered'),
    to: z.string().describe('The session that received it'),
    form: BatonForm,
    occasion: Occasion,
    deliveredAt: Timestamp,
    bytes: z.number(),
    text: z.string().describe('Exactly what was injected'),
  })
  .describe('One delivery of a handoff to one session. Stored, it is the receipt.');
export type Baton = z.infer<typeof Baton>;
