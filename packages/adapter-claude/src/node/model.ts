import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type CliOutput, cliModel } from '@carryon/adapter-kit/node';
import type { Model, ModelCall, ModelUsage } from '@carryon/core';
import * as z from 'zod';

const THINKING_TOKENS = 4000;
const USUAL = { small: 'haiku', large: 'sonnet' };

/** No CLAUDE.md, plugins, hooks or servers; no tools; no transcript. Unlike `--bare`, it keeps the user's sign-in. */
const ALONE = ['--safe-mode', '--tools', '', '--strict-mcp-config', '--no-session-persistence'];

/**
 * After an answer that was cut short or refused, the client would ask up to three times more, whatever `--max-turns`
 * says. It does stop once its budget is spent, and then only `--verbose` shows the answer.
 */
const ONE_REQUEST = ['--max-budget-usd', '0.0000001', '--verbose'];

const Reply = z.object({
  type: z.literal('assistant'),
  message: z.object({ content: z.array(z.object({ text: z.string().default('') })) }),
});

const Result = z.object({
  subtype: z.string(),
  result: z.string().optional(),
  is_error: z.boolean(),
  stop_reason: z.string().nullish(),
  num_turns: z.number().default(1),
  total_cost_usd: z.number().optional(),
  modelUsage: z.record(
    z.string(),
    z.object({
      inputTokens: z.number(),
      cacheCreationInputTokens: z.number().default(0),
      cacheReadInputTokens: z.number().default(0),
      outputTokens: z.number(),
    }),
  ),
});

/** Asks through the `claude` on the PATH, and so needs no key of its own. */
export function claudeModel(env: NodeJS.ProcessEnv): Model {
  const { CLAUDECODE, CLAUDE_CODE_SESSION_ID, ...outside } = env;
  return cliModel({
    command: ['claude', '-p'],
    request({ size, name = USUAL[size], system, prompt, maxTokens }, folder) {
      const instructions = join(folder, 'system.txt');
      writeFileSync(instructions, system);
      return {
        args: [
          ...ALONE,
          ...ONE_REQUEST,
          '--output-format',
          'json',
          '--model',
          name,
          '--system-prompt-file',
          instructions,
        ],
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
      };
    },
    answer,
  });
}

function answer({ stdout, stderr, fault }: CliOutput, { size, name = USUAL[size] }: ModelCall) {
  const messages = parse(stdout);
  const result = Result.safeParse(messages.at(-1)).data;
  if (!result) return { failure: fault ? stderr : stdout };
  const usage = usageOf(result);
  if (result.is_error && result.subtype !== 'error_max_budget_usd') return { failure: result.result || stderr, usage };
  // A model that has no price spends no budget, and may have been asked again.
  if (result.stop_reason !== 'end_turn' || result.num_turns > 1)
    return { failure: 'the answer was cut short or refused', usage };
  const blocks = messages.flatMap((each) => Reply.safeParse(each).data?.message.content ?? []);
  return { text: blocks.map(({ text }) => text).join(''), model: name, ...usage };
}

function usageOf({ modelUsage, total_cost_usd: costUsd }: z.infer<typeof Result>): ModelUsage | undefined {
  const model = Object.keys(modelUsage).at(-1);
  if (!model) return undefined;
  const usage = { model, inputTokens: 0, outputTokens: 0, costUsd };
  for (const each of Object.values(modelUsage)) {
    usage.inputTokens += each.inputTokens + each.cacheCreationInputTokens + each.cacheReadInputTokens;
    usage.outputTokens += each.outputTokens;
  }
  return usage;
}

function parse(stdout: string): unknown[] {
  try {
    return [JSON.parse(stdout)].flat();
  } catch {
    return [];
  }
}
