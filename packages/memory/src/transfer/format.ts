import { Baton, Event, Handoff } from '@carryon/core';
import * as z from 'zod';

export const FORMAT_VERSION = 1;

const text = z.string().optional();

export const ExportLine = z
  .discriminatedUnion('type', [
    z.object({ type: z.literal('carryon-export'), version: z.number() }).describe('The first line'),
    z
      .object({
        type: z.literal('session'),
        session: z.object({
          id: z.string().min(1),
          harness: z.string(),
          project: z.string(),
          worktree: z.string(),
          cwd: text,
          branch: text,
          headless: z.boolean().optional(),
          author: text.describe("Whose it is, in the export of a team's sessions"),
        }),
      })
      .describe('The lines that follow belong to this session'),
    z.object({ type: z.literal('event'), event: Event }),
    z.object({ type: z.literal('handoff'), handoff: Handoff }),
    z.object({ type: z.literal('receipt'), receipt: Baton }).describe('A baton that the session received'),
    z.object({ type: z.literal('end') }).describe('The last line, by which a whole file is told from a cut one'),
  ])
  .describe('One line of an export, which is JSON Lines in UTF-8');
export type ExportLine = z.infer<typeof ExportLine>;
