import { DEFAULT_LIMITS, PROTECTED_BRANCHES } from '@carryon/autopilot/internal';
import * as z from 'zod';

const count = (usual: number, what: string) => z.int().min(1).default(usual).describe(what);

export const AutopilotSettings = z
  .strictObject({
    loops: count(DEFAULT_LIMITS.loops, 'The most turns in a run'),
    idleTurns: count(
      DEFAULT_LIMITS.idleTurns,
      'Halt after this many turns in a row that leave the repository as it was',
    ),
    hours: z.number().positive().default(DEFAULT_LIMITS.hours).describe('The longest that a run may take'),
    tokens: z.int().min(1).optional().describe('Halt once a run has used this many, cached input included'),
    retries: count(DEFAULT_LIMITS.retries, 'How often in a row a turn is tried again after an API error'),
    retrySeconds: count(
      DEFAULT_LIMITS.retrySeconds,
      'The first wait after an API error. It doubles, up to 30 times this.',
    ),
    verify: z
      .string()
      .optional()
      .describe('A command that must pass for "done" to count. `git config carryon.verify` overrides it.'),
    verifyMinutes: z.number().positive().max(60).default(20).describe('After this long the verify command has failed'),
    protectedBranches: z
      .array(z.string())
      .default(PROTECTED_BRANCHES)
      .describe('No run starts on these. A name may end in `*`.'),
  })
  .prefault({});
export type AutopilotSettings = z.infer<typeof AutopilotSettings>;
