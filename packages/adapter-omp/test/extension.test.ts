import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, vi } from 'vitest';
import { madeUpToken } from '../../../test-support/secrets.ts';
import { createExtension } from '../src/host/index.ts';

/** The extension with an engine that starts and never answers, on a clock that runs a thousand times as fast. */
async function load({ ui = {} } = {}) {
  const transport = {
    open: vi.fn(async () => ({})),
    async send() {},
    read: () => new Promise(() => {}),
    async close() {},
    sleep: (ms, signal) => sleep(ms / 1000, undefined, { signal }),
  };
  const context = {
    hasUI: true,
    cwd: '/work/shop',
    ui: { notify: vi.fn(), ...ui },
    sessionManager: { getBranch: () => [], getSessionId: () => 's', getSessionFile() {}, getHeader() {} },
    abort: vi.fn(() => Promise.reject(new Error('Already stopping'))),
  };
  const handlers = {};
  const runtime = { env: {}, transport: () => transport, commands: () => Promise.reject(new Error('No such file')) };
  await createExtension(runtime)({ pi: {}, on: (name, handler) => Object.assign(handlers, { [name]: handler }) });
  return { transport, context, emit: (name, payload) => handlers[name](payload, context) };
}

const SIGNAL = new AbortController().signal;
const result = (text, details) => ({ toolName: 'bash', input: {}, content: [{ type: 'text', text }], details });

it('starts nothing when omp only calls its factory', async () => {
  expect((await load()).transport.open).not.toHaveBeenCalled();
});

it('masks by itself when the engine hangs, also if the user cannot be told', async () => {
  const notify = () => {
    throw new Error('The screen is gone');
  };
  const { emit } = await load({ ui: { notify } });
  expect((await emit('tool_result', result(madeUpToken()))).content).toMatchObject([
    { text: '{{GITHUB_TOKEN_MASKED}}' },
  ]);
});

it('refuses a placeholder in an edit rather than write it', async () => {
  const call = { toolName: 'write', input: { path: 'a.conf', content: '{{GITHUB_TOKEN_MASKED}}' } };
  expect(await (await load()).emit('tool_call', call)).toMatchObject({ block: true });
});

describe('what cannot be masked at all', () => {
  const unreadable = () => ({
    role: 'user',
    get content() {
      throw new Error('Unreadable');
    },
  });

  it.each([
    [
      'tool_result',
      result(madeUpToken(), unreadable()),
      { content: [{ text: expect.stringContaining('withheld') }] },
      0,
    ],
    ['context', { messages: [unreadable()] }, { messages: [] }, 1],
    ['before_provider_request', { payload: { system: unreadable() } }, {}, 1],
    ['before_agent_start', { prompt: 'Hi', systemPrompt: [unreadable()] }, undefined, 1],
    ['session_before_compact', { preparation: { recentMessages: [unreadable()] } }, { cancel: true }, 0],
    ['session_before_tree', { preparation: { entriesToSummarize: [{ message: unreadable() }] } }, { cancel: true }, 0],
  ])('is held back in %s, which omp would skip if it threw', async (name, payload, answer, aborts) => {
    const { emit, context } = await load();
    expect([await emit(name, payload), context.abort.mock.calls.length]).toMatchObject([answer, aborts]);
    expect(context.ui.notify).toHaveBeenLastCalledWith(expect.stringContaining('held back'), 'warning');
  });
});

it.each([
  ['Anthropic', (text) => ({ system: [{ type: 'text', text }], tools: [{ description: text }] })],
  ['OpenAI Chat Completions', (text) => ({ messages: [{ role: 'system', content: text }, { role: 'user' }] })],
  [
    'OpenAI Responses',
    (text) => ({ instructions: text, input: [{ role: 'developer', content: text }, { role: 'user' }] }),
  ],
  ['Gemini', (text) => ({ config: { systemInstruction: text, abortSignal: SIGNAL }, contents: [] })],
  ['Gemini through Code Assist', (text) => ({ request: { systemInstruction: { parts: [{ text }] }, contents: [] } })],
  ['Bedrock', (text) => ({ system: [{ text }], toolConfig: { tools: [{ toolSpec: { description: text } }] } })],
])("masks the instructions in a request of %s's shape", async (_, request) => {
  const { emit } = await load();
  expect(await emit('before_provider_request', { payload: request(madeUpToken()) })).toEqual(
    request('{{GITHUB_TOKEN_MASKED}}'),
  );
});
