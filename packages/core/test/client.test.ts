import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { EngineClient } from '../src/protocol/client.ts';
import { EngineLink } from '../src/protocol/link.ts';

const adapter = { harness: 'test', mode: 'test', cwd: '/', effects: [] };
const say = (text) => ({ type: 'typing', text });
const echo = ({ text }) => ({ result: { effects: [{ type: 'notify', text }] } });

/** An engine in memory. `answer` returns a reply's fields, 'exit' or 'hang'. Output comes in small pieces. */
function engineThat(answer) {
  const children = [];
  const push = (child, piece) => {
    child.pieces.push(piece);
    child.wake?.();
  };
  return {
    children,
    timeOut: undefined,
    async open() {
      children.push({ pieces: ['A line from a version manager\n'] });
      return children.at(-1);
    },
    async send(child, line) {
      const { id, method, params } = JSON.parse(line);
      const reply =
        method === 'hello' ? { result: { protocol: params.protocol } } : await answer(params, children.length);
      if (reply === 'exit') push(child, undefined);
      else if (reply !== 'hang')
        for (const piece of `${JSON.stringify({ id, ...reply })}\n`.match(/.{1,7}/gs)) push(child, piece);
    },
    async read(child) {
      while (child.pieces.length === 0) await new Promise((wake) => Object.assign(child, { wake }));
      return child.pieces.shift();
    },
    async close(child) {
      child.closed = true;
      push(child, undefined);
    },
    sleep() {
      return new Promise((timeOut) => Object.assign(this, { timeOut }));
    },
  };
}

it('gives each of many callers its own answer, from one engine', async () => {
  const transport = engineThat((event) => sleep(20 - Number(event.text), echo(event)));
  const client = new EngineClient(adapter);
  const texts = Array.from({ length: 20 }, (_, index) => String(index));
  const answers = await Promise.all(texts.map((text) => client.dispatch(transport, say(text))));
  expect([answers.map(([{ text }]) => text), transport.children.length]).toEqual([texts, 1]);
});

it('starts a dead engine again, but only once for an event', async () => {
  const transport = engineThat((event, started) => (started === 1 || event.text === 'poison' ? 'exit' : echo(event)));
  const client = new EngineClient(adapter);
  expect(await client.dispatch(transport, say('a'))).toHaveLength(1);
  await expect(client.dispatch(transport, say('poison'))).rejects.toThrow('the engine exited');
  expect(transport.children).toHaveLength(3);
});

it('refuses calls while the engine is down and nobody is watching', async () => {
  const standby = { type: 'standby', policy: {}, secrets: [], unattended: true };
  const transport = engineThat(({ type }) => (type === 'start' ? { result: { effects: [standby] } } : 'exit'));
  transport.sleep = (ms, signal) => sleep(ms, undefined, { signal });
  const link = new EngineLink(adapter, { update() {}, unshared: () => [], screen: () => [] });
  const isRefused = async () => (await link.dispatch(transport, { type: 'tool-call' }))[0]?.type === 'deny';
  expect(await isRefused()).toBe(false);
  await link.dispatch(transport, { type: 'start' });
  for (let call = 0; call < 5; call++) expect(await isRefused()).toBe(true);
  expect(link.withoutEngine({ type: 'tool-call' })).toMatchObject([{ type: 'deny' }]);
  await link.dispatch(transport, say('I am back'));
  expect(await isRefused()).toBe(false);
});

it('ends an engine that hangs, and does not send that event again', async () => {
  const sent = [];
  const transport = engineThat((event) => (sent.push(event.text) === 1 ? 'hang' : echo(event)));
  const client = new EngineClient(adapter);
  const hung = client.dispatch(transport, say('slow'));
  await expect.poll(() => sent).toEqual(['slow']);
  transport.timeOut();
  await expect(hung).rejects.toThrow('did not answer');
  await client.dispatch(transport, say('next'));
  expect([sent, transport.children.map(({ closed }) => closed)]).toEqual([
    ['slow', 'next'],
    [true, undefined],
  ]);
});

it('keeps its engine through a refusal and through a cancelled hook', async () => {
  const transport = engineThat((event) =>
    event.text === 'bad' ? { error: { message: 'no such thing' } } : echo(event),
  );
  const client = new EngineClient(adapter);
  await expect(client.dispatch(transport, say('bad'))).rejects.toThrow('no such thing');
  const cancelled = { ...transport, read: () => Promise.reject(new Error('cancelled')) };
  await expect(client.dispatch(cancelled, say('a'))).rejects.toThrow('cancelled');
  expect([await client.dispatch(transport, say('b')), transport.children.length]).toEqual([
    [{ type: 'notify', text: 'b' }],
    1,
  ]);
});

it('ends its engine when it is closed, and starts none for that', async () => {
  const transport = engineThat(echo);
  const link = new EngineLink(adapter, { update() {}, unshared: () => [], screen: () => [] });
  await link.close();
  await link.dispatch(transport, say('hello'));
  await link.close();
  await link.close();
  expect(transport.children.map(({ closed }) => closed)).toEqual([true]);
});

it('refuses a call that needs consent while the engine is down, if the adapter cannot ask', () => {
  const verdicts = [
    { type: 'rewrite', value: 'real' },
    { type: 'ask', reason: 'May it?' },
  ];
  const effectsFor = (effects) =>
    new EngineLink({ ...adapter, effects }, { screen: () => verdicts }).withoutEngine({ type: 'tool-call' });
  expect(effectsFor(['rewrite', 'deny'])).toMatchObject([{ type: 'deny' }]);
  expect(effectsFor(['rewrite', 'deny', 'ask'])).toEqual(verdicts);
});

it.each([
  ['exits', undefined],
  ['prints what is not JSON', '{usage: carryon}\n'],
  ['knows no such method', '{"id":1,"error":{"code":-32601,"message":"Method not found"}}\n'],
  ['agrees to anything', '{"id":1,"result":{}}\n'],
])('tells a program that %s of no event, and says that it may be another carryon', async (_, output) => {
  const sent = [];
  const transport = {
    ...engineThat(echo),
    send: async (_, line) => void sent.push(JSON.parse(line).method),
    read: async () => output,
  };
  await expect(new EngineClient(adapter).dispatch(transport, say('a'))).rejects.toThrow('another tool of that name');
  expect(sent).toEqual(['hello']);
});
