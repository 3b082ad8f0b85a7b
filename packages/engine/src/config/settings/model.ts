import * as z from 'zod';

const name = z.string().min(1).optional();

export const ModelSettings = z
  .strictObject({
    provider: z
      .enum(['harness', 'anthropic', 'openai-compatible'])
      .default('harness')
      .describe(
        "Where the model is called: through an agent's own CLI (`harness`), which needs no key, or through an API",
      ),
    harness: name.describe("Which agent's CLI (default: the one that ran the session)"),
    url: z
      .url({ protocol: /^https?$/ })
      .optional()
      .describe("An API's address, up to and including /v1"),
    apiKeyVariable: name.describe("The environment variable that holds an API's key"),
    small: name.describe('The cheaper model, which picks what is worth a note'),
    large: name.describe('The model that writes the notes'),
    dailyCalls: z.int().min(0).default(20).describe('The most calls in a day'),
    dailyTokens: z.int().min(0).default(400_000).describe('The most tokens in a day, in and out'),
    inputBytes: z
      .int()
      .min(16_000)
      .max(2_000_000)
      .default(100_000)
      .describe('The most text that one call is given, in bytes'),
  })
  .prefault({});
export type ModelSettings = z.infer<typeof ModelSettings>;
