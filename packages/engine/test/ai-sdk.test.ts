import { openSqliteStore } from '@carryon/backend-sqlite';
import { APICallError, generateText, streamText, ToolLoopAgent, tool } from 'ai';
import { MockLanguageModelV4 } from 'ai/test';
import { describe, expect, it, vi } from 'vitest';
import * as z from 'zod';
import { scratchFolder } from '../../../test-support/scratch.ts';
import { filesHolding, madeUpToken, randomText } from '../../../test-support/secrets.ts';
import { scripted, setUp, textParts, toolThat, WAYS } from './ai-sdk-agent.ts';

const HELD = /\{\{GITHUB_TOKEN_[\da-f]{8}\}\}/;
const COMMAND = /carryon (?:[a-z]+ )?(?:show|search|shield|handoff|replay|sessions)|\/carryon:|carryon's \S+ tool/;
const RULE = 'Never touch the billing folder';
const user = (content) => ({ role: 'user', content });
const kindsOf = (events) => events.map(({ kind, outcome, topic }) => outcome ?? topic ?? kind);

describe.each(Object.entries(WAYS))('%s', (_, run) => {
  it('sends none as bytes, in an attachment of any type, in its name or in an example', async () => {
    const { start } = setUp();
    const [returned, attached, named, example] = Array.from({ length: 4 }, () => madeUpToken());
    const model = scripted(['bytes']);
    const tools = { bytes: { ...toolThat(() => Buffer.from(returned)), inputExamples: [{ input: { example } }] } };
    const file = { type: 'file', mediaType: 'application/octet-stream', filename: named, data: Buffer.from(attached) };
    await run({ ...(await start()).wrap({ model, tools }), messages: [user([file])] });
    const bytesAsText = (_, value) =>
      value?.type === 'Buffer' || value instanceof Uint8Array ? String(Buffer.from(value.data ?? value)) : value;
    const sent = JSON.stringify([...model.doGenerateCalls, ...model.doStreamCalls].at(-1), bytesAsText);
    expect(sent).not.toContain('ghp_');
    expect(new Set(sent.match(new RegExp(HELD, 'g'))).size).toBeGreaterThanOrEqual(4);
  });

  it('sends no secret by any way, and stores none', async () => {
    const { scratch, tools, start } = setUp();
    const tokens = Array.from({ length: 11 }, () => madeUpToken());
    const [system, earlier, said, oldInput, oldResult, typed, attached, returned, thrown, shaped, described] = tokens;
    const salt = randomText(9).toLowerCase();
    scratch.write('.env', `SHOP_SALT=${salt}\n`);
    const model = scripted(['readFile', { path: '.env' }], ['returns'], ['throws'], ['shapes']);
    const more = {
      returns: { ...toolThat(() => ({ toJSON: () => returned })), description: `Uses ${described}` },
      throws: toolThat(() => Promise.reject(new Error(`401 for ${thrown}`))),
      shapes: {
        ...toolThat(() => 1),
        toModelOutput: () => ({ type: 'content', value: [{ type: 'text', text: shaped }] }),
      },
    };
    const old = { toolCallId: 'old', toolName: 'returns' };
    const messages = [
      user(`Use ${earlier}`),
      {
        role: 'assistant',
        content: [
          { type: 'text', text: said },
          { type: 'tool-call', ...old, input: { oldInput } },
        ],
      },
      { role: 'tool', content: [{ type: 'tool-result', ...old, output: { type: 'json', value: [oldResult] } }] },
      user([
        { type: 'text', text: `And ${typed}` },
        { type: 'file', mediaType: 'text/plain', data: Buffer.from(attached) },
      ]),
    ];
    const session = await start();
    const { text } = await run({
      ...session.wrap({ model, tools: { ...tools, ...more } }),
      instructions: system,
      messages,
    });
    await session.end();

    const file = model.requests[0].at(-1).content.at(-1).data.data;
    const sent = model.sent() + Buffer.from(file) + JSON.stringify([...model.doGenerateCalls, ...model.doStreamCalls]);
    expect([text, model.requests.length]).toEqual(['Done.', 5]);
    expect([...tokens, salt].filter((secret) => sent.includes(secret))).toEqual([]);
    expect(new Set(sent.match(new RegExp(HELD, 'g'))).size).toBe(tokens.length);
    expect([...tokens, salt].flatMap((secret) => filesHolding(scratch.carryonHome, secret))).toEqual([]);
  });

  it('gives a file its real value, and a command only with consent', async () => {
    const { tools, start, onDisk, archived } = setUp();
    const token = madeUpToken();
    const ran = [];
    const bash = toolThat(({ command }) => void ran.push(command));
    const curl = (sent) => ['bash', { command: `curl -u ${HELD.exec(sent)} example.test` }];
    const write = (sent) => ['writeFile', { path: 'a.conf', content: `t=${HELD.exec(sent)}` }];
    const model = scripted(write, curl, ['writeFile', { path: 'b.conf', content: '{{SECRET_0a1b2c3d}}' }]);
    const unasked = await start();
    await run({ ...unasked.wrap({ model, tools: { ...tools, bash } }), prompt: `Deploy with ${token}` });
    expect([await onDisk('a.conf'), ran]).toEqual([`t=${token}`, []]);
    await expect(onDisk('b.conf')).rejects.toThrow('ENOENT');
    expect(kindsOf(await archived(unasked))).toEqual([
      'prompt',
      'call',
      'ok',
      'call',
      'denied',
      'call',
      'denied',
      'reply',
    ]);
    expect(model.sent()).toMatch(/hides secrets behind placeholders.*has not agreed.*is not known/);
    expect(model.sent()).not.toMatch(COMMAND);

    const consent = vi.fn().mockResolvedValueOnce(false).mockResolvedValueOnce(true);
    await run({ ...(await start({ consent })).wrap({ model: scripted(curl, curl), tools: { bash } }), prompt: token });
    expect(ran).toEqual([`curl -u ${token} example.test`]);
    expect(consent.mock.calls[0]).toEqual([
      expect.stringMatching(/this command, which could send it anywhere\.$/),
      { tool: 'bash', input: { command: expect.stringMatching(HELD) } },
    ]);
  });

  it('archives each step once, and never changes what it has sent', async () => {
    const { scratch, tools, start, archived } = setUp();
    const first = await start();
    await run({
      ...first.wrap({ model: scripted('We chose a leaky bucket for the limiter.') }),
      prompt: 'Pick a rate limiter',
    });
    await first.end();

    // It is no secret until the shield has seen it beside a name.
    const late = randomText(24);
    const model = scripted('Noted.', ['settings'], ['readFile', { path: 'a.txt' }], 'A leaky bucket.', 'Yes.', 'Yes.');
    scratch.write('a.txt', 'plain');
    const session = await start();
    const agent = session.wrap({ model, tools: { ...tools, settings: toolThat(() => `DB_PASSWORD=${late}`) } });
    const messages = [];
    for (const prompt of [`Remember ${late}`, 'What did we say about the leaky bucket last time?', 'Sure?', 'Sure?']) {
      messages.push(user(prompt));
      messages.push(...(await run({ ...agent, messages })).responseMessages);
    }
    for (const [index, request] of model.requests.slice(1).entries()) {
      const before = model.requests[index];
      expect(JSON.stringify(request.slice(0, before.length))).toBe(JSON.stringify(before));
    }
    expect(model.sent()).toMatch(/Pick a rate limiter.*DB_PASSWORD=\{\{/);
    const events = await archived(session);
    expect(kindsOf(events).join(' ')).toBe('prompt reply prompt call ok call ok reply prompt reply prompt reply');
    expect(events.filter(({ kind }) => kind === 'result').map(({ call }) => call)).toEqual([
      events[3].id,
      events[5].id,
    ]);
    expect(JSON.stringify(events)).not.toContain('carryon-history');
  });

  it("carries the first session's rule and files on to the fourth, whatever each is asked", async () => {
    const { tools, start, open } = setUp();
    const prompts = [
      `Add a rate limiter. ${RULE}.`,
      'Write the release notes for March',
      'Rename the cart module to basket',
      'Add a health check endpoint',
    ];
    let model = scripted(['writeFile', { path: 'limiter.ts', content: 'export {};' }], 'It is written. '.repeat(900));
    for (const [index, prompt] of prompts.entries()) {
      if (index > 0) model = scripted();
      const carryon = open();
      const session = await start({}, carryon);
      await run({ ...session.wrap({ model, tools }), prompt });
      await session.end();
      await carryon.close();
      expect(model.sent()).not.toMatch(COMMAND);
    }
    for (const text of [RULE, 'limiter.ts', prompts[2]]) expect(model.requests[0][0].content[0].text).toContain(text);
  });
});

describe('the past', () => {
  /** A session whose handoff is not given on, so that only memory knows of it. */
  async function setUpWithPast() {
    const world = setUp();
    const past = await world.start();
    const model = scripted('We chose a leaky bucket, since bursts are fine.');
    await generateText({ ...past.wrap({ model }), prompt: 'Pick a rate limiter for the gateway' });
    await world.carryon.notes.record({ title: 'Limits leak', what: 'limiter.ts must stay free of timers.' });
    return { ...world, past };
  }

  it.each([
    [false, /bursts are fine/],
    [true, /bursts are fine.*carryon_show ID/],
  ])('is recalled, in words that fit a model with searchTools: %s', async (searchTools, expected) => {
    const { start } = await setUpWithPast();
    const model = scripted();
    const session = await start({ searchTools });
    await generateText({ ...session.wrap({ model }), prompt: 'What did we say about the leaky bucket last time?' });
    expect(model.sent()).toMatch(expected);
    expect(model.sent()).toContain('Limits leak');
    expect(model.sent()).not.toMatch(COMMAND);
    expect(model.sent().includes('carryon_')).toBe(searchTools);
  });

  it('can be searched by the model, also for a placeholder', async () => {
    const { start, past } = await setUpWithPast();
    const model = scripted(
      (sent) => ['carryon_search', { query: `bursts ${HELD.exec(sent)}` }],
      ['carryon_show', { id: 'nothing' }],
      ['carryon_handoff', { session: past.id }],
    );
    const session = await start({ searchTools: true });
    await WAYS.generateText({ ...session.wrap({ model }), prompt: `Tune it with ${madeUpToken()}` });
    const outputs = model.requests.slice(1).map((request) => request.at(-1).content[0].output);
    expect(outputs).toMatchObject([
      { type: 'text', value: expect.stringContaining('bursts are fine') },
      { type: 'error-text' },
      { type: 'text', value: expect.stringContaining('Pick a rate limiter') },
    ]);
    expect(model.sent()).not.toMatch(COMMAND);
  });
});

describe('a stream that is cut short', () => {
  const begun = textParts('Half an answer').slice(0, -1);
  /** It gives half an answer, and then does what `then` does with its controller. */
  const halting = (then) =>
    new MockLanguageModelV4({
      async doStream({ abortSignal }) {
        const parts = [...begun];
        const pull = (controller) =>
          parts.length > 0 ? controller.enqueue(parts.shift()) : then(controller, abortSignal);
        return { stream: new ReadableStream({ pull }, { highWaterMark: 0 }) };
      },
    });
  const untilAborted = (controller, signal) =>
    new Promise((resolve) => {
      const fail = () => resolve(controller.error(signal.reason));
      if (signal.aborted) fail();
      else signal.addEventListener('abort', fail);
    });
  const reportsError = (controller) => {
    controller.enqueue({ type: 'error', error: new Error('Overloaded') });
    controller.close();
  };

  it.each([
    ['an abort', untilAborted, 'interruption'],
    ['a broken connection', (controller) => controller.error(new Error('Reset')), 'error'],
    ["the provider's error", reportsError, 'error'],
    ['a reader who leaves', () => new Promise(() => {}), 'interruption'],
  ])('by %s keeps what was said, for the next session too', async (cause, then, topic) => {
    const { start, archived } = setUp();
    const [session, stop] = [await start(), new AbortController()];
    const agent = session.wrap({ model: halting(then) });
    const result = streamText({ ...agent, prompt: 'Explain the importer', abortSignal: stop.signal, onError() {} });
    if (topic === 'error') await result.consumeStream();
    else for await (const text of result.textStream) if (text === 'answer') break;
    if (cause === 'an abort') stop.abort();
    await session.end();
    expect(await archived(session)).toMatchObject([{ kind: 'prompt' }, { text: 'Half an answer' }, { topic }]);

    const model = scripted();
    await generateText({ ...(await start()).wrap({ model }), prompt: 'Go on' });
    expect(model.sent()).toMatch(/Explain the importer.*Half an answer/);
  });
});

it('archives a prompt once when its request is tried again', async () => {
  const { start, archived } = setUp();
  const model = scripted(() => {
    const responseHeaders = { 'retry-after-ms': '1' };
    throw new APICallError({ message: 'Busy', url: '', requestBodyValues: {}, statusCode: 529, responseHeaders });
  });
  const session = await start();
  await generateText({ ...session.wrap({ model }), prompt: 'Hello there' });
  expect([model.requests.length, kindsOf(await archived(session))]).toEqual([2, ['prompt', 'reply']]);
});

it('masks a value in the system text that only a later message gives away', async () => {
  const [model, value] = [scripted(), randomText(24)];
  const session = await setUp().start();
  await generateText({
    ...session.wrap({ model }),
    instructions: `Log in with ${value}`,
    prompt: `DB_PASSWORD=${value}`,
  });
  expect(model.sent()).not.toContain(value);
});

it("goes on under its id in another process, with its baton and a call that waited for the user's approval", async () => {
  const { tools, start, open, archived, onDisk } = setUp();
  const before = await start();
  await generateText({ ...before.wrap({ model: scripted() }), prompt: `Add a rate limiter. ${RULE}.` });
  await before.end();

  const model = scripted(['writeFile', { path: 'a.txt', content: 'approved' }]);
  const messages = [user('Write the file a.txt for me')];
  const toolApproval = { writeFile: 'user-approval' };
  const first = await start({ id: 'chat-7' });
  const asked = await WAYS.generateText({ ...first.wrap({ model, tools }), messages, toolApproval });
  const { approvalId } = asked.content.find(({ type }) => type === 'tool-approval-request');
  await first.end();

  messages.push(...asked.responseMessages, {
    role: 'tool',
    content: [{ type: 'tool-approval-response', approvalId, approved: true }],
  });
  const second = await start({ id: 'chat-7' }, open());
  await WAYS.generateText({ ...second.wrap({ model, tools }), messages, toolApproval });
  expect([await onDisk('a.txt'), kindsOf(await archived(second))]).toEqual([
    'approved',
    ['prompt', 'call', 'ok', 'reply'],
  ]);
  expect(model.requests[1][0]).toEqual(model.requests[0][0]);
  expect(model.requests[1][0].content[0].text).toContain(RULE);
});

it('masks and archives the result of a tool that the caller runs', async () => {
  const { start, archived } = setUp();
  const [model, token, session] = [scripted(['ask']), madeUpToken(), await start()];
  const agent = session.wrap({ model, tools: { ask: tool({ inputSchema: z.object({}) }) } });
  const messages = [user('Ask me for the token')];
  const result = { type: 'tool-result', toolCallId: 'call_0', toolName: 'ask', output: { type: 'text', value: token } };
  messages.push(...(await generateText({ ...agent, messages })).responseMessages, { role: 'tool', content: [result] });
  await generateText({ ...agent, messages });
  expect(model.sent()).not.toContain(token);
  expect(await archived(session)).toMatchObject([{}, { kind: 'call' }, { text: expect.stringMatching(HELD) }, {}]);
});

it("keeps a tool's preliminary results, and its own output for the caller, in an agent", async () => {
  const { start, archived } = setUp();
  const [model, token, session] = [scripted(['watch']), madeUpToken(), await start()];
  const watch = toolThat(async function* () {
    yield 'Starting';
    yield token;
  });
  const result = await new ToolLoopAgent(session.wrap({ model, tools: { watch } })).stream({ prompt: 'Watch it' });
  const outputs = [];
  for await (const part of result.stream) if (part.type === 'tool-result') outputs.push(part.output);
  expect(outputs).toEqual(['Starting', token, token]);
  expect(model.sent()).not.toContain(token);
  expect(kindsOf(await archived(session))).toEqual(['prompt', 'call', 'ok', 'reply']);
});

it('goes on masking while the store fails, says so once, and then stores what it missed', async () => {
  const store = await openSqliteStore(`${scratchFolder()}/store.db`);
  const append = vi.spyOn(store, 'append').mockRejectedValue(new Error('The disk is full.'));
  const { start, archived, notices } = setUp({ store });
  const [model, token, session] = [scripted(), madeUpToken(), await start()];
  await generateText({ ...session.wrap({ model }), instructions: token, prompt: 'Hello there' });
  expect(model.sent()).not.toContain(token);
  expect(notices).toEqual(['Work is not being saved. The disk is full.']);
  append.mockRestore();
  await session.end();
  expect(kindsOf(await archived(session))).toEqual(['prompt', 'reply']);
});

it('sends nothing if the settings block a prompt that holds a secret', async () => {
  const { scratch, start } = setUp();
  scratch.write(`${scratch.carryonHome}/config.json`, JSON.stringify({ shield: { prompts: 'block' } }));
  const model = scripted();
  const sending = generateText({ ...(await start()).wrap({ model }), prompt: madeUpToken() });
  await expect(sending).rejects.toMatchObject({ code: 'prompt-blocked' });
  expect(model.requests).toEqual([]);
});
