import { CarryonError, describeError, type Embedder, oneLine } from '@carryon/core';
import * as z from 'zod';
import { type ModelOptions, modelName, prefixed } from './model.ts';

export interface EndpointOptions extends ModelOptions {
  /** What stands before `/embeddings`, such as `http://localhost:11434/v1` for Ollama. */
  url: string;
  apiKey?: string;
}

const TIMEOUT_MS = 120_000;

/** An embedder on any server that speaks OpenAI's embeddings API. */
export function endpointEmbedder(options: EndpointOptions): Embedder {
  const Answer = z.object({ data: z.array(z.object({ index: z.int(), embedding: z.array(z.number()).min(1) })) });
  const url = new URL(options.url);
  url.pathname = url.pathname.replace(/(?:\/embeddings)?\/?$/, '/embeddings');
  const failure = (what: string, cause?: unknown) =>
    new CarryonError('embedder-failed', `The embedder at ${url.origin} ${what}.`, 'Check its URL, model and key.', {
      cause,
    });

  return {
    model: modelName(options),
    async embed(texts, purpose, signal) {
      const response = await fetch(url, {
        method: 'POST',
        headers: {
          'content-type': 'application/json',
          ...(options.apiKey && { authorization: `Bearer ${options.apiKey}` }),
        },
        body: JSON.stringify({ model: options.model, input: prefixed(texts, purpose, options) }),
        // The text goes where the user said, and nowhere else.
        redirect: 'error',
        signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]),
      }).catch((error: unknown) => {
        throw failure(`did not answer (${describeError((error instanceof Error && error.cause) || error)})`, error);
      });
      if (!response.ok) {
        const body = await response.text();
        throw failure(
          `answered ${response.status} (${oneLine(options.apiKey ? body.replaceAll(options.apiKey, '…') : body, 200)})`,
        );
      }
      const data = Answer.safeParse(await response.json().catch(() => undefined)).data?.data;
      if (data?.length !== texts.length) throw failure('did not answer with a vector for each text');
      return data.sort((a, b) => a.index - b.index).map(({ embedding }) => Float32Array.from(embedding));
    },
  };
}
