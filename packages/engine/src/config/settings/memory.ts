import * as z from 'zod';

const model = {
  model: z.string().min(1),
  queryPrefix: z.string().optional().describe('Put before a query, for models that are trained so'),
  passagePrefix: z.string().optional().describe('Put before stored text, for models that are trained so'),
  relatedFrom: z.number().min(0).max(1).optional().describe('The cosine from which two texts are on one subject'),
};
const pooling = z.enum(['mean', 'cls']).optional();

export const MemorySettings = z.strictObject({
  exclude: z
    .array(z.string().regex(/^(?:~(?:$|[\\/])|[\\/]|[A-Za-z]:[\\/])/, 'Give a full path, or one that starts with ~/'))
    .default([])
    .describe('Folders whose sessions are not stored, and are told nothing of past ones'),
  recall: z.boolean().default(true).describe('Add a few search results to a prompt that asks about the past'),
  cues: z
    .array(z.string().trim().min(1))
    .default([])
    .describe('More phrases that show that a prompt asks about the past'),
  knownFixes: z
    .boolean()
    .default(true)
    .describe('Say how an earlier session got past the error that a command has met'),
  workingCommands: z
    .boolean()
    .default(true)
    .describe('Name the command that worked, when one fails that has always failed here'),
  fileHints: z
    .boolean()
    .default(true)
    .describe('Mention a note, decision or reverted attempt when the agent first opens or edits its file'),
  resultBytes: z
    .int()
    .min(2000)
    .max(40_000)
    .default(8000)
    .describe("The largest answer of one of carryon's tools for the agent, in bytes"),
  embedder: z
    .discriminatedUnion('type', [
      z.strictObject({ type: z.literal('onnx'), ...model, pooling }),
      z.strictObject({ type: z.literal('local'), ...model, pooling }),
      z.strictObject({
        type: z.literal('endpoint'),
        ...model,
        url: z.url({ protocol: /^https?$/ }).describe('What stands before /embeddings'),
        apiKeyVariable: z.string().optional().describe('The environment variable that holds the key'),
      }),
    ])
    .optional()
    .describe('The model for search by meaning; `carryon semantic on` sets it'),
  semantic: z.boolean().default(true).describe('Search by meaning, if there is an embedder'),
});
export type MemorySettings = z.infer<typeof MemorySettings>;
