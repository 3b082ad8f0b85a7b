import * as z from 'zod';
import { PatchContents, SeenFile } from './snapshot.ts';

/** It goes into file names, and into commands that a baton suggests. */
const sessionId = z.string().regex(/^\w[\w.-]{0,127}$/, 'Expected an id of letters, digits, ".", "_" and "-"');

export const SharedHandoff = z
  .object({
    version: z.literal(1),
    session: sessionId,
    harness: z.string().optional(),
    author: z.string().optional().describe('As the file claims; nothing vouches for it'),
    written: z.iso.datetime({ offset: true, error: 'Expected a time such as 2026-03-01T14:30:00Z' }),
    predecessor: sessionId.optional(),
    branch: z.string().regex(/^\S+$/, 'Expected the name of a branch').optional(),
    head: z
      .string()
      .regex(/^[0-9a-f]{7,64}$/, 'Expected a commit id')
      .optional(),
    checksum: z.string().optional().describe('Of the text as it was written, so that edits to it are not overwritten'),
    patch: PatchContents.optional().describe('What is in the .patch file of the same name'),
    files: z.array(SeenFile.pick({ path: true, digest: true })).default([]),
  })
  .describe('The front matter of a handoff that was exported or shared');
export type SharedHandoff = z.infer<typeof SharedHandoff>;
