import { gateway, type LanguageModel, wrapLanguageModel } from 'ai';
import type { Conversation } from './conversation.ts';
import type { Response } from './response.ts';
import type { StreamPart } from './types.ts';

/** `model`, with every request and every answer passing through `conversation`. */
export function guardedModel(model: LanguageModel, conversation: Conversation): LanguageModel {
  return wrapLanguageModel({
    model: typeof model === 'string' ? (globalThis.AI_SDK_DEFAULT_PROVIDER ?? gateway).languageModel(model) : model,
    middleware: {
      specificationVersion: 'v4',
      transformParams: ({ params }) => conversation.prepare(params),

      async wrapGenerate({ doGenerate, model: { modelId } }) {
        const result = await doGenerate();
        const response = conversation.begin(modelId);
        for (const part of result.content) response.take(part);
        response.take({ type: 'finish', usage: result.usage, finishReason: result.finishReason });
        await conversation.finish(response);
        return result;
      },

      async wrapStream({ doStream, params, model: { modelId } }) {
        const result = await doStream();
        const response = conversation.begin(modelId);
        return { ...result, stream: recorded(result.stream, response, conversation, params.abortSignal) };
      },
    },
  });
}

/** The same stream. However it ends, what it gave is on record before its reader hears of that. */
function recorded(
  stream: ReadableStream<StreamPart>,
  response: Response,
  conversation: Conversation,
  signal?: AbortSignal,
) {
  const reader = stream.getReader();
  return new ReadableStream<StreamPart>({
    async pull(controller) {
      const { done, value } = await reader.read().catch(async (error: unknown) => {
        if (signal?.aborted) response.interrupt();
        else response.fail(error);
        await conversation.finish(response);
        throw error;
      });
      if (!done) response.take(value);
      if (done || value.type === 'finish') await conversation.finish(response);
      if (done) controller.close();
      else controller.enqueue(value);
    },
    async cancel(reason) {
      response.interrupt();
      await conversation.finish(response);
      await reader.cancel(reason);
    },
  });
}
