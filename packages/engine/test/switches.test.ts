import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { madeUpToken } from '../../../test-support/secrets.ts';
import { findHome } from '../src/index.ts';
import { Log } from '../src/system/log.ts';
import { readLog } from '../src/system/read-log.ts';
import { attached } from './attached.ts';
import { World } from './world.ts';

it('with the shield off, masks nothing for the model and still restores what was masked before', async () => {
  const [scratch, token] = [new Scratch(), madeUpToken()];
  const placeholder = (await attached(scratch)('content', { source: 'test', value: token })).rewrite.value;
  const send = attached(scratch, { shield: { enabled: false } });
  const read = { tool: 'Read', input: {}, action: { type: 'read', paths: ['.env'] }, outcome: 'ok', value: token };
  for (const effects of [await send('typing', { text: token }), await send('tool-result', read)])
    expect([effects.rewrite, effects.deny]).toEqual([undefined, undefined]);
  const write = { tool: 'Write', input: { content: placeholder }, action: { type: 'edit', paths: ['a'] } };
  expect((await send('tool-call', write)).rewrite.value).toEqual({ content: token });
});

it.each([
  [{ enabled: true }, true],
  [{ enabled: false }, false],
  [{ enabled: false, autonomous: true }, true],
])('with the gauge set to %j, asks for a handoff in a full context: %s', async (gauge, asks) => {
  const effects = await attached(new Scratch(), { gauge })('prompt', {
    text: 'Go on',
    context: { tokens: 95_000, threshold: 100_000 },
  });
  expect([effects.inject !== undefined, effects.gauge.reading !== undefined]).toEqual([asks, asks]);
});

it('with automatic batons off, delivers only a deliberate handoff', async () => {
  const world = await World.create({ handoff: { automatic: false } });
  const harness = await world.launch();
  await harness.turn('Add rate limiting');
  expect([await harness.compact(), await harness.clear()]).toEqual([undefined, undefined]);
  await harness.turn('Add caching');
  await harness.send({ type: 'save', reason: 'request' });
  expect(await harness.clear()).toContain('Add caching');
});

it('keeps the log small and private, with its latest entries', () => {
  const home = findHome(new Scratch().env);
  const log = new Log(home, 'test');
  for (let index = 0; index < 2000; index++) log.problem(`${index} ${'x'.repeat(5000)}`);
  const files = ['log.jsonl', 'log.old.jsonl'].map((name) => statSync(join(home.dataDir, name)));
  for (const { size, mode } of files) expect([size < 270_000, mode & 0o777]).toEqual([true, 0o600]);
  expect(readLog(home).at(-1).text).toMatch(/^1999 x/);
});
