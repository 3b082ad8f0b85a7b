import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { ModelError } from '@carryon/core';
import { startModelServer } from '@carryon/testkit';
import { expect, it, onTestFinished, vi } from 'vitest';
import { ModelSettings } from '../src/config/settings/model.ts';
import { apiModel } from '../src/features/knowledge/model/api.ts';
import * as asking from '../src/features/knowledge/model/ask.ts';
import { Ledger } from '../src/features/knowledge/model/ledger.ts';
import { World } from './world.ts';

const KEY = 'made-up-key';

function ask(settings, name?, prompt = 'Hi') {
  const model = apiModel(ModelSettings.parse({ large: 'local', apiKeyVariable: 'KEY', ...settings }), { KEY });
  const signal = AbortSignal.timeout(30_000);
  return model.complete({ size: 'large', name, system: 'Be brief', prompt, maxTokens: 8000, signal });
}

async function askAnthropic(step, name?) {
  const server = await startModelServer();
  onTestFinished(() => server.close());
  server.script([step], 'side');
  return ask({ provider: 'anthropic', url: `${server.url}/v1` }, name);
}

async function askCompatible(respond, prompt?) {
  const server = createServer(async (request, response) => respond(response, await json(request), request));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return ask({ provider: 'openai-compatible', url: `http://127.0.0.1:${server.address().port}/v1` }, undefined, prompt);
}

const choice = (message, finish_reason = 'stop') => JSON.stringify({ choices: [{ message, finish_reason }] });

it.each([
  [{ text: 'The first', stopReason: 'max_tokens' }, 'cut short'],
  [{ text: 'The first', stopReason: 'refusal' }, 'refused'],
  [{ text: ' ' }, 'empty'],
])("takes no part of an answer for the whole from Anthropic's API: %j", async (step, cause) => {
  const failure = { message: expect.stringContaining(cause), usage: { inputTokens: 100, outputTokens: 10 } };
  await expect(askAnthropic(step)).rejects.toMatchObject(failure);
});

it.each([
  [choice({ content: 'The first' }, 'length'), 'cut short'],
  [choice({ content: 'The first' }, 'content_filter'), 'refused'],
  [choice({ content: null, refusal: 'I cannot help with that.' }), 'refused'],
])("nor from OpenAI's: %s", async (body, cause) => {
  await expect(askCompatible((response) => response.end(body))).rejects.toThrow(cause);
});

it.each([
  [429, 'later'],
  [529, 'later'],
  [401, 'settings'],
])('says what to do about status %i, and does not repeat the key', async (status, remedy) => {
  const error = await askAnthropic({ status, text: `Not with ${KEY}` }).catch((each) => each);
  expect([error.message, error.remedy]).toEqual([
    expect.stringMatching(`${status}.*Not with …`),
    expect.stringContaining(remedy),
  ]);
});

it("names the limit of tokens anew for OpenAI's reasoning models, which refuse the usual name", async () => {
  const limits = [];
  const answer = await askCompatible((response, { max_tokens, max_completion_tokens }) => {
    limits.push([max_tokens, max_completion_tokens]);
    const error = { message: "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead." };
    if (max_tokens) response.writeHead(400).end(JSON.stringify({ error }));
    else response.end(choice({ content: 'Hello' }));
  });
  expect([answer.text, ...limits]).toEqual(['Hello', [8000, undefined], [undefined, 8000]]);
});

it('stops reading an answer that has no end', async () => {
  const flood = (response) => response.write(' '.repeat(1e5), (error) => error || flood(response));
  await expect(askCompatible(flood)).rejects.toThrow('larger than 8 MB');
});

it('follows no redirect', async () => {
  const paths = [];
  const redirect = (response, _, { url }) => {
    paths.push(url);
    response.writeHead(307, { location: '/elsewhere' }).end();
  };
  await expect(askCompatible(redirect)).rejects.toThrow('redirect');
  expect(paths).toEqual(['/v1/chat/completions']);
});

it("keeps the library's warnings off standard output, which is for data", async () => {
  const info = vi.spyOn(console, 'info');
  onTestFinished(() => info.mockRestore());
  // This model takes fewer tokens than are asked for.
  await askAnthropic({ text: 'Hello' }, 'claude-3-haiku-20240307');
  expect(info).not.toHaveBeenCalled();
});

it('takes no answer to a question that Ollama has cut', async () => {
  const having = (prompt_tokens) => (response) =>
    response.end(JSON.stringify({ ...JSON.parse(choice({ content: 'A note' })), usage: { prompt_tokens } }));
  const prompt = 'word '.repeat(6000);
  await expect(askCompatible(having(4096), prompt)).rejects.toMatchObject({
    remedy: expect.stringContaining('OLLAMA_CONTEXT_LENGTH'),
  });
  await expect(askCompatible(having(6010), prompt)).resolves.toMatchObject({ text: 'A note' });
});

it('puts what a failed call cost in the ledger, and counts it against the cap', async () => {
  const { services, project } = await World.create();
  const usage = { model: 'wordy', inputTokens: 900, outputTokens: 4500, costUsd: 0.02 };
  const question = { purpose: 'test', size: 'small', system: '', prompt: 'Hi', maxTokens: 500 };
  for (const error of [new ModelError('Cut short.', '', usage), new ModelError('Not signed in.', '')]) {
    const model = { complete: () => Promise.reject(error) };
    await expect(asking.ask(services, model, await services.places.of(project), question)).rejects.toBe(error);
  }
  const ledger = new Ledger(services);
  expect(ledger.calls()).toMatchObject([
    { state: 'failed', ...usage },
    { state: 'failed', outputTokens: 0 },
  ]);
  expect(ledger.spentToday()).toEqual({ calls: 2, tokens: 5401 });
});
