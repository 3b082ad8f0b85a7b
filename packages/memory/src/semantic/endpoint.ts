import { setTimeout as sleep } from 'node:timers/promises';
import { CarryonError, describeError, type Embedder, oneLine } from '@carryon/core';
import * as z from 'zod';
import { boundedFetch, remedyForBusy } from '../bounded-fetch.ts';
import { type ModelOptions, modelName, prefixed } from './model.ts';

export interface EndpointOptions extends ModelOptions {
  /** What stands before `/embeddings`, such as `http://localhost:11434/v1` for Ollama. */
  url: string;
  apiKey?: string;
}

const MOST_RETRIES = 5;
const LONGEST_WAIT_SECONDS = 120;
const TIMEOUT_MS = 120_000;
/** A call's vectors take about 3 MB at 4,096 dimensions. */
const MOST_BYTES = 32e6;

/** An embedder on any server that speaks OpenAI's embeddings API. */
export function endpointEmbedder(options: EndpointOptions): Embedder {
  // Gemini leaves out an index of 0, and some servers all of them.
  const Vector = z.object({ index: z.int().default(0), embedding: z.array(z.number()).min(1) });
  const Answer = z.object({ data: z.array(Vector) });
  const url = new URL(options.url);
  url.pathname = url.pathname.replace(/(?:\/embeddings)?\/?$/, '/embeddings');
  const failure = (
    what: string,
    { remedy = 'Check its URL, model and key.', cause }: { remedy?: string; cause?: unknown } = {},
  ) => new CarryonError('embedder-failed', `The embedder at ${url.origin} ${what}.`, remedy, { cause });

  const post = (input: string[], signal: AbortSignal | undefined) =>
    boundedFetch(MOST_BYTES)(url, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        ...(options.apiKey && { authorization: `Bearer ${options.apiKey}` }),
      },
      body: JSON.stringify({ model: options.model, input }),
      signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]),
    }).catch((error: unknown) => {
      throw failure(`did not answer (${describeError((error instanceof Error && error.cause) || error)})`, {
        cause: error,
      });
    });

  return {
    model: modelName(options),
    relatedFrom: options.relatedFrom,
    async embed(texts, purpose, signal) {
      const input = prefixed(texts, purpose, options);
      let response = await post(input, signal);
      // Somebody is waiting for a query.
      for (let retries = purpose === 'passage' ? MOST_RETRIES : 0; retries > 0 && response.status === 429; retries--) {
        const seconds = Number(response.headers.get('retry-after') ?? Number.NaN);
        if (!(seconds <= LONGEST_WAIT_SECONDS)) break;
        await sleep(seconds * 1000, undefined, { signal });
        response = await post(input, signal);
      }
      if (!response.ok) {
        const body = await response.text();
        throw failure(
          `answered ${response.status} (${oneLine(options.apiKey ? body.replaceAll(options.apiKey, '…') : body, 200)})`,
          { remedy: remedyForBusy(response.status) },
        );
      }
      const data = Answer.safeParse(await response.json().catch(() => undefined)).data?.data;
      if (data?.length !== texts.length) throw failure('did not answer with a vector for each text');
      return data.sort((a, b) => a.index - b.index).map(({ embedding }) => Float32Array.from(embedding));
    },
  };
}
