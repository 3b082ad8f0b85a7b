import { type CliOutput, cliModel } from '@carryon/adapter-kit/node';
import { CarryonError, type Model, type ModelCall } from '@carryon/core';
import * as z from 'zod';

const THINKING_TOKENS = 4000;
const USUAL = { small: 'haiku', large: 'sonnet' };

/** No CLAUDE.md, plugins, hooks or servers; no tools; no transcript. Unlike `--bare`, it keeps the user's sign-in. */
const ALONE = ['--safe-mode', '--tools', '', '--strict-mcp-config', '--no-session-persistence'];

const Result = z.object({
  result: z.string(),
  is_error: z.boolean(),
  num_turns: z.number().default(1),
  total_cost_usd: z.number().optional(),
  modelUsage: z.record(z.string(), z.unknown()).default({}),
  usage: z.object({
    input_tokens: z.number(),
    cache_creation_input_tokens: z.number().default(0),
    cache_read_input_tokens: z.number().default(0),
    output_tokens: z.number(),
  }),
});

/** Asks through the `claude` on the PATH, and so needs no key of its own. */
export function claudeModel(env: NodeJS.ProcessEnv): Model {
  const { CLAUDECODE, CLAUDE_CODE_SESSION_ID, ...outside } = env;
  return cliModel({
    command: ['claude', '-p'],
    request: ({ size, name = USUAL[size], system, prompt, maxTokens }) => ({
      args: [...ALONE, '--output-format', 'json', '--model', name, '--system-prompt', system],
      input: prompt,
      env: {
        ...outside,
        // Otherwise an @path in the prompt would attach that file, unmasked.
        CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
        CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
        // Nothing would read the cache, and writing it costs more.
        DISABLE_PROMPT_CACHING: '1',
        // Only some models can be kept from thinking. For the others it counts as output.
        MAX_THINKING_TOKENS: '0',
        CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(maxTokens + THINKING_TOKENS),
      },
    }),
    answer,
  });
}

function answer({ stdout, stderr, fault }: CliOutput, { size, name = USUAL[size] }: ModelCall) {
  const result = parse(stdout);
  if (!result || result.is_error) return { failure: result?.result || (fault ? stderr : stdout) };
  // After an answer that was cut short or refused, the client asks for more, and gives only the last piece.
  if (result.num_turns > 1)
    throw new CarryonError('model-failed', 'The answer of `claude -p` was cut short or refused.', 'Try again.');
  const { usage } = result;
  return {
    text: result.result,
    model: Object.keys(result.modelUsage).at(-1) ?? name,
    inputTokens: usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens,
    outputTokens: usage.output_tokens,
    costUsd: result.total_cost_usd,
  };
}

function parse(stdout: string) {
  try {
    // With the user's `verbose` setting, the result is the last of a list.
    return Result.parse([JSON.parse(stdout)].flat().at(-1));
  } catch {
    return undefined;
  }
}
