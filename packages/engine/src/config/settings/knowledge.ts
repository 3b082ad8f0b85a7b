import * as z from 'zod';

export const KnowledgeSettings = z
  .strictObject({
    author: z.string().min(1).optional().describe("Who new entries and plans are by (default: git's user.name)"),
    templates: z
      .string()
      .regex(/^(?:~[\\/]|[\\/]|[A-Za-z]:[\\/])/, 'Give a full path, or one that starts with ~/')
      .optional()
      .describe('A folder with your own note.md, doc.md and adr.md'),
    style: z
      .enum(['normal', 'terse'])
      .default('normal')
      .describe('Terse notes and injected text take fewer tokens, and read less well'),
    indexEntries: z.int().min(0).max(50).default(8).describe('How many entries a session is told of at its start'),
    indexBytes: z
      .int()
      .min(600)
      .max(8000)
      .default(1500)
      .describe('The largest size of that list, with the open plans, in bytes'),
    askAfterCalls: z
      .int()
      .min(0)
      .default(60)
      .describe('After this many tool calls with no note written, ask the agent once for one; 0 never asks'),
    staleDays: z.int().min(1).default(90).describe('The age at which a review calls an entry stale'),
    issues: z
      .enum(['off', 'gh', 'glab'])
      .default('off')
      .describe('The program through which plans reach issues, and a session learns of those assigned to you'),
  })
  .prefault({});

export const AutonoteSettings = z
  .strictObject({
    enabled: z.boolean().default(false).describe('Have a model write down what a session learned, once it has ended'),
    unattended: z.boolean().default(false).describe('Also for sessions with nobody at the prompt'),
    minCalls: z.int().min(1).default(8).describe('A session gets notes if it has at least this many tool calls'),
    minPrompts: z.int().min(1).default(4).describe('A session also gets notes if it has at least this many prompts'),
  })
  .prefault({});
