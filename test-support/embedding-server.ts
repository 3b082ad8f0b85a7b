import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const MEANINGS = [/car|automobile/, /dog|puppy/, /./];

/** OpenAI's embeddings API on loopback, for a model that knows two pairs of synonyms. Set `status` or `padding` to fail it. */
export async function startEmbeddingServer() {
  const state = { url: '', status: 200, padding: 0, requests: [] as object[] };
  const server = createServer(async (request, response) => {
    const body = (await json(request)) as { input: string[] };
    state.requests.push({ path: request.url, authorization: request.headers.authorization, ...body });
    const data = body.input.map((text, index) => ({
      // Gemini leaves out an index of 0.
      index: index || undefined,
      embedding: MEANINGS.map((meaning) => Number(meaning.test(text))),
    }));
    // The API promises indexes, not an order.
    response
      .writeHead(state.status)
      .end(
        JSON.stringify(state.status === 200 ? { data: data.reverse() } : { error: 'no' }) + ' '.repeat(state.padding),
      );
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  state.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return state;
}
