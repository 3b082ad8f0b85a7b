import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CarryonError, type Model, oneLine } from '@carryon/core';
import * as z from 'zod';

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
  return {
    async complete({ size, name = USUAL[size], system, prompt, maxTokens, signal }) {
      const { CLAUDECODE, CLAUDE_CODE_SESSION_ID, ...outside } = env;
      const own = {
        CARRYON_DISABLE: '1',
        // Otherwise an @path in the prompt would attach that file, unmasked.
        CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
        CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
        CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(maxTokens),
      };
      const args = ['-p', ...ALONE, '--output-format', 'json', '--model', name, '--system-prompt', system];
      const { stdout, failure } = await runClaude(args, prompt, { ...outside, ...own }, signal);
      const answer = parse(stdout);
      if (!answer || answer.is_error) {
        const message = `\`claude -p\` failed: ${oneLine(answer?.result || failure || stdout, 300)}.`;
        throw new CarryonError('model-failed', message, 'Check that it is on the PATH and signed in.');
      }
      // After an answer that was cut short or refused, the client asks for more, and gives only the last piece.
      if (answer.num_turns > 1)
        throw new CarryonError('model-failed', 'The answer of `claude -p` was cut short or refused.', 'Try again.');
      const { usage } = answer;
      return {
        text: answer.result,
        model: Object.keys(answer.modelUsage).at(-1) ?? name,
        inputTokens: usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens,
        outputTokens: usage.output_tokens,
        costUsd: answer.total_cost_usd,
      };
    },
  };
}

/** In an empty folder, so that the client has no repository to describe to the model. */
function runClaude(args: string[], input: string, env: NodeJS.ProcessEnv, signal: AbortSignal) {
  const cwd = mkdtempSync(join(tmpdir(), 'carryon-model-'));
  return new Promise<{ stdout: string; failure?: string }>((resolve) => {
    const { stdin } = execFile('claude', args, { cwd, env, signal, windowsHide: true }, (error, stdout, stderr) =>
      resolve({ stdout, failure: error ? stderr || String(error.code ?? error.signal) : undefined }),
    );
    // If the client stops reading, its exit status says why.
    stdin?.on('error', () => {}).end(input);
  }).finally(() => rmSync(cwd, { recursive: true, force: true }));
}

function parse(stdout: string) {
  try {
    // With the user's `verbose` setting, the result is the last of a list.
    return Result.parse([JSON.parse(stdout)].flat().at(-1));
  } catch {
    return undefined;
  }
}
