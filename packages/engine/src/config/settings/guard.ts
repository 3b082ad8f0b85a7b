import { guardRules } from '@carryon/autopilot';
import * as z from 'zod';

export const GuardSettings = z
  .strictObject({
    commands: z.enum(['autopilot', 'always']).default('autopilot').describe('When destructive commands are refused'),
    deny: z
      .array(z.strictObject({ command: z.string().trim().min(1), reason: z.string().optional() }))
      .default([])
      .describe('More commands to refuse. Each matches a program that is given these words.'),
    allow: z
      .array(z.string())
      .default([])
      .describe('Exceptions: a program with exactly these words, where `*` is any text'),
    disabledRules: z
      .array(z.enum(guardRules.map(({ id }) => id)))
      .default([])
      .describe('Built-in rules to turn off'),
    agents: z.boolean().default(false).describe('Refuse a second subagent that can write to the same worktree'),
    readOnlyAgents: z.array(z.string()).default([]).describe('Further subagents that only read'),
  })
  .prefault({});
export type GuardSettings = z.infer<typeof GuardSettings>;
