import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cliModel } from '@carryon/adapter-kit/node';
import type { Env, Model } from '@carryon/core';
import * as z from 'zod';
import { ASKING } from '../conventions.ts';
import { builtPlugin } from './folders.ts';

const Line = z.object({
  part: z
    .object({
      text: z.string().optional(),
      reason: z.string().optional(),
      cost: z.number().optional(),
      tokens: z.object({ input: z.number(), output: z.number() }).optional(),
    })
    .optional(),
  error: z.object({ name: z.string(), data: z.object({ message: z.string().optional() }).optional() }).optional(),
});

/** Asks through the `opencode` on the PATH, and so needs no key of its own. */
export function opencodeModel(env: Env, source = builtPlugin()): Model {
  return cliModel({
    command: ['opencode', 'run'],
    request({ signal: _, ...question }, folder) {
      writeFileSync(join(folder, ASKING.question), JSON.stringify(question));
      const config = JSON.stringify({ plugin: [join(source, 'ask.js')] });
      // Should the plugin not load, there is no such command, and no model is called.
      const args = ['--command', ASKING.command, '--title', 'carryon', '--format', 'json'];
      return { args, env: { ...env, PWD: folder, OPENCODE_CONFIG_CONTENT: config, OPENCODE_DB: ':memory:' } };
    },
    answer({ stdout, stderr }, { name = "opencode's model" }) {
      const lines = stdout
        .split('\n')
        .filter((line) => line.startsWith('{'))
        .map((line) => Line.parse(JSON.parse(line)));
      const error = lines.find((line) => line.error)?.error;
      const { reason, tokens, cost } = lines.findLast(({ part }) => part?.reason)?.part ?? {};
      const usage = { model: name, inputTokens: tokens?.input, outputTokens: tokens?.output, costUsd: cost };
      if (error || !reason)
        return { failure: error?.data?.message ?? error?.name ?? stderr.trim(), usage: tokens && usage };
      if (reason === 'length') return { failure: 'the answer was cut short', usage };
      const text = lines.map(({ part }) => part?.text ?? '').join('');
      return { text, ...usage };
    },
  });
}
