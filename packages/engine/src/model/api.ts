import { CarryonError, describeError, type Model, type ModelCall, oneLine } from '@carryon/core';
import type { LanguageModel } from 'ai';
import type { ModelSettings } from './settings.ts';

const CLAUDE = { small: 'claude-haiku-4-5', large: 'claude-sonnet-4-6' };

const unset = (what: string, remedy: string) => new CarryonError('model-unset', `${what} is not set.`, remedy);

/** Asks the Anthropic API, or one that is compatible with OpenAI's. Wrong settings are refused before any call. */
export function apiModel(settings: ModelSettings, env: NodeJS.ProcessEnv): Model {
  const isAnthropic = settings.provider === 'anthropic';
  // A key is sent to an address of the user's choosing only if they name its variable.
  const { apiKeyVariable = isAnthropic && !settings.url ? 'ANTHROPIC_API_KEY' : undefined } = settings;
  const { url: baseURL = isAnthropic ? 'https://api.anthropic.com/v1' : '' } = settings;
  const apiKey = apiKeyVariable ? env[apiKeyVariable] : '';
  if (apiKeyVariable && !apiKey)
    throw unset(apiKeyVariable, "Put the API's key in it, or change model.apiKeyVariable.");
  if (!baseURL) throw unset('model.url', "Give the API's address with `carryon config set`.");
  if (!isAnthropic && !settings.large) throw unset('model.large', 'Name a model with `carryon config set`.');

  async function chosen({ size, name }: ModelCall): Promise<LanguageModel> {
    if (isAnthropic)
      return (await import('@ai-sdk/anthropic')).createAnthropic({ baseURL, apiKey })(name ?? CLAUDE[size]);
    const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
    return createOpenAICompatible({ name: 'api', baseURL, apiKey })(name ?? settings.large ?? '');
  }

  return {
    async complete(call) {
      const { system, prompt, maxTokens: maxOutputTokens, signal: abortSignal } = call;
      const failed = (cause: string) =>
        new CarryonError(
          'model-failed',
          `The model's API failed: ${oneLine(cause, 300).replace(/\.$/, '')}.`,
          'Check the model settings.',
        );
      const { generateText } = await import('ai');
      // No retries: each would be a call that the ledger does not show.
      const request = { model: await chosen(call), system, prompt, maxOutputTokens, abortSignal, maxRetries: 0 };
      const { text, finishReason, usage, response } = await generateText(request).catch((error) => {
        throw failed(describeError(error));
      });
      if (finishReason === 'length' || !text.trim()) throw failed('its answer was empty or cut short');
      return { text, model: response.modelId, inputTokens: usage.inputTokens, outputTokens: usage.outputTokens };
    },
  };
}
