import * as z from 'zod';

export const RecordInput = z.object({
  what: z.string().describe('The lesson, for a reader who has not seen this session'),
  why: z.string().optional(),
  context: z.string().optional().describe('Where it applies'),
  tags: z.array(z.string()).optional().describe('Hints; registered spellings are used'),
  title: z.string().optional(),
  kind: z.enum(['note', 'doc', 'adr']).optional(),
  alternatives: z.string().optional().describe('For an ADR'),
  consequences: z.string().optional().describe('For an ADR'),
  ref: z.array(z.string()).optional().describe('Files and URLs that it rests on'),
  scope: z.enum(['personal', 'global']).optional().describe('global: true in every project'),
  update: z.string().optional().describe('The id of an entry to add it to'),
  new: z.boolean().optional().describe('Make an entry although some are alike'),
});
export type RecordInput = z.infer<typeof RecordInput>;
