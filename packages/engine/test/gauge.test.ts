import { expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { attached } from './attached.ts';

const using = (tokens) => ({ context: { tokens, threshold: 100_000 } });

it('does not warn the agent with a prompt that will be compacted first', async () => {
  const send = attached(new Scratch());
  expect((await send('prompt', { text: 'Go on.', ...using(100_000) })).inject).toBeUndefined();
  expect((await send('prompt', { text: 'Go on.', ...using(99_000) })).inject.text).toContain('1% of the context');
});

it('counts relays in a row from the last prompt that a person typed, where no `typing` is sent', async () => {
  const send = attached(new Scratch(), { gauge: { autonomous: true, maxRelays: 1 } });
  async function relaysAfter(prompt) {
    await send('prompt', { text: 'Go on.', ...prompt });
    await send('tool-result', { tool: 'Read', input: {}, outcome: 'ok', value: '' });
    return 'relay' in (await send('turn-end', using(90_000)));
  }
  expect([await relaysAfter({}), await relaysAfter({}), await relaysAfter({ typed: true })]).toEqual([
    true,
    false,
    true,
  ]);
});
