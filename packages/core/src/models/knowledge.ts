import * as z from 'zod';

export const KnowledgeEntry = z
  .object({
    kind: z.enum(['note', 'doc', 'adr']),
    title: z.string().min(1),
    author: z.string().optional(),
    created: z.iso.date(),
    updated: z.iso.date(),
    status: z.enum(['draft', 'active', 'superseded', 'deprecated']),
    tags: z.array(z.string().regex(/^[^\s\p{Lu}_-]+(?:-[^\s\p{Lu}_-]+)*$/u)).describe('In kebab-case'),
    session: z.string().optional().describe('The session that it came from'),
    see: z.array(z.string()).optional().describe('Related entries'),
    ref: z.array(z.string()).optional().describe('Files and URLs that it cites'),
    supersededBy: z.string().optional().describe('The entry that took its place'),
    pinned: z.boolean().optional().describe('Puts it first in the index that a session starts with'),
    model: z.string().optional().describe('The model that wrote it, if it was written with nobody watching'),
    source: z.string().optional().describe('The tool that it was imported from, and its id there'),
    body: z.string().describe('Markdown'),
  })
  .describe('A Markdown file that outlives sessions: its front matter and its body');
export type KnowledgeEntry = z.infer<typeof KnowledgeEntry>;
