/**
 * An extension of its own, which `ompModel` loads to put one question to a model with the user's sign-in. It goes
 * past omp's agent, which would add AGENTS.md, memories and any file that the question mentions, all unmasked.
 */
import type { ModelAnswer, ModelUsage } from '@carryon/core';
import { completeSimple } from '@oh-my-pi/pi-ai';
import { ASKING, type Question } from '../conventions.ts';
import type { Api, CommandContext } from './api.ts';

declare const Bun: {
  file(path: string): { json(): Promise<Question> };
  write(path: string, text: string): Promise<unknown>;
};

const ROLES = { small: '@smol', large: '@default' };

async function ask(context: CommandContext): Promise<ModelAnswer | { failure: string; usage?: ModelUsage }> {
  const { size, name, system, prompt, maxTokens } = await Bun.file(`${context.cwd}/${ASKING.question}`).json();
  const model = name ? context.models.resolve(name) : (context.models.resolve(ROLES[size]) ?? context.model);
  if (!model) throw new Error(name ? `it has no model "${name}"` : 'it has no model');
  const { content, usage, stopReason, errorMessage } = await completeSimple(
    model,
    { systemPrompt: [system], messages: [{ role: 'user', content: prompt, timestamp: Date.now() }] },
    { apiKey: await context.modelRegistry.getApiKey(model), maxTokens, disableReasoning: true },
  );
  const used = {
    model: model.id,
    inputTokens: usage.input + usage.cacheRead + usage.cacheWrite,
    outputTokens: usage.output,
    costUsd: usage.cost.total,
  };
  if (stopReason === 'stop') return { text: content.map(({ text = '' }) => text).join(''), ...used };
  const failure = errorMessage ?? `the answer was cut short (${stopReason})`;
  return { failure, usage: used.inputTokens > 0 ? used : undefined };
}

export default function register(api: Api): void {
  api.registerCommand(ASKING.command, {
    description: "Answer carryon's question",
    async handler(_, context) {
      const result = await ask(context).catch((error: Error) => ({ failure: error.message }));
      await Bun.write(`${context.cwd}/${ASKING.answer}`, JSON.stringify(result));
    },
  });
}
