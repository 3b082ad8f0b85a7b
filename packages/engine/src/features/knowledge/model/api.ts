import {
  CarryonError,
  describeError,
  type Model,
  type ModelCall,
  ModelError,
  type ModelUsage,
  oneLine,
} from '@carryon/core';
import { boundedFetch, remedyForBusy } from '@carryon/memory/internal';
import type { ModelSettings } from '../../../config/settings/model.ts';

const CLAUDE = { small: 'claude-haiku-4-5', large: 'claude-sonnet-4-6' };
/** Some hundred times the longest answer that is asked for. */
const MOST_BYTES = 8e6;

const unset = (what: string, remedy: string) => new CarryonError('model-unset', `${what} is not set.`, remedy);
const failed = (cause: string, usage?: ModelUsage, remedy = 'Check the model settings.') =>
  new ModelError(`The model's API failed: ${oneLine(cause, 300).replace(/\.$/, '')}.`, remedy, usage);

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

  const connection = { baseURL, apiKey, fetch: boundedFetch(MOST_BYTES) };

  const nameFor = ({ size, name }: ModelCall) => name ?? (isAnthropic ? CLAUDE[size] : (settings.large ?? ''));

  async function generate(call: ModelCall) {
    const { system, prompt, maxTokens, signal } = call;
    const messages = [
      { role: 'system' as const, content: system },
      { role: 'user' as const, content: [{ type: 'text' as const, text: prompt }] },
    ];
    // A provider's model never retries, which would be a call that the ledger does not show.
    const request = { prompt: messages, abortSignal: signal };
    if (isAnthropic) {
      const model = (await import('@ai-sdk/anthropic')).createAnthropic(connection)(nameFor(call));
      return model.doGenerate({ ...request, maxOutputTokens: maxTokens });
    }
    const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
    const model = createOpenAICompatible({ name: 'api', ...connection })(nameFor(call));
    return model.doGenerate({ ...request, maxOutputTokens: maxTokens }).then(undefined, (error: unknown) => {
      // OpenAI's reasoning models refuse `max_tokens` and name this instead, which other servers may ignore.
      if (statusOf(error) !== 400 || !describeError(error).includes('max_completion_tokens')) throw error;
      return model.doGenerate({ ...request, providerOptions: { api: { max_completion_tokens: maxTokens } } });
    });
  }

  return {
    async complete(call) {
      const { content, finishReason, usage, response } = await generate(call).catch((error: unknown) => {
        const status = statusOf(error);
        // Of a request that failed, `fetch` says why only in the cause.
        const told = describeError((error instanceof TypeError && error.cause) || error);
        const cause = apiKey ? told.replaceAll(apiKey, '…') : told;
        throw failed(status ? `${status}, ${cause}` : cause, undefined, remedyForBusy(status));
      });
      const text = content.map((part) => (part.type === 'text' ? part.text : '')).join('');
      const model = response?.modelId ?? nameFor(call);
      const used = { model, inputTokens: usage.inputTokens.total, outputTokens: usage.outputTokens.total };
      if (finishReason.unified === 'content-filter') throw failed('the model refused to answer', used);
      if (finishReason.unified === 'length' || !text.trim()) throw failed('its answer was empty or cut short', used);
      const read = usage.inputTokens.total ?? 0;
      if (wasCut(call, read))
        throw failed(
          `it read only ${read} tokens of the question`,
          used,
          'Give it a larger context: for Ollama, set OLLAMA_CONTEXT_LENGTH.',
        );
      return { text, ...used };
    },
  };
}

/** Ollama drops what does not fit in its context without a word, and then counts just that context's size, or one less. */
function wasCut({ system, prompt }: ModelCall, tokensRead: number): boolean {
  const fillsContext =
    tokensRead > 2000 && [tokensRead, tokensRead + 1].some((size) => Number.isInteger(Math.log2(size)));
  return fillsContext && system.length + prompt.length > tokensRead * 4;
}

function statusOf(error: unknown): number | undefined {
  return error instanceof Error && 'statusCode' in error ? Number(error.statusCode) || undefined : undefined;
}
