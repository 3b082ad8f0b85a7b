import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const MEANINGS = [/car|automobile/, /dog|puppy/, /./];

/** OpenAI's embeddings API on loopback, for a model that knows two pairs of synonyms. Set `status` or `padding` to fail it. */
export async function startEmbeddingServer() {
  const state = {
    url: '',
    status: 200,
    padding: 0,
    busyFor: 0,
    meanings: MEANINGS,
    refuses: /$^/,
    requests: [] as object[],
  };
  const server = createServer(async (request, response) => {
    const body = (await json(request)) as { input: string[] };
    state.requests.push({ path: request.url, authorization: request.headers.authorization, ...body });
    if (state.busyFor-- > 0) return void response.writeHead(429, { 'retry-after': '0' }).end();
    // As llama.cpp does for a text that is longer than its batch.
    if (body.input.some((text) => state.refuses.test(text))) return void response.writeHead(500).end();
    const data = body.input.map((text, index) => ({
      // Gemini leaves out an index of 0.
      index: index || undefined,
      embedding: state.meanings.map((meaning) => Number(meaning.test(text))),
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
