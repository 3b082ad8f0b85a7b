import * as z from 'zod';

export const KnowledgeEntry = z
  .object({
    kind: z.enum(['note', 'doc', 'adr']),
    title: z.string().min(1),
    author: z.string().optional(),
    created: z.iso.date(),
    updated: z.iso.date(),
    status: z.enum(['draft', 'active', 'superseded', 'deprecated']),
    tags: z.array(z.string().regex(/^[\p{Ll}\p{Lo}\d]+(?:-[\p{Ll}\p{Lo}\d]+)*$/u)).describe('In kebab-case'),
    session: z.string().optional().describe('The session that it came from'),
    see: z.array(z.string()).optional().describe('Related entries'),
    ref: z.array(z.string()).optional().describe('Files and URLs that it cites'),
    body: z.string().describe('Markdown'),
  })
  .describe('A Markdown file that outlives sessions: its front matter and its body');
export type KnowledgeEntry = z.infer<typeof KnowledgeEntry>;
