import { expect, it } from 'vitest';
import { startNextTurn } from '../src/host/index.ts';
import { answerHook, answerOversizeHook, defineHarness } from '../src/index.ts';

const WAIT = { type: 'wait', ms: 1 };
const GO_ON = { type: 'continue', prompt: 'Go on' };

/** What the host is asked to do, if the engine answers with `later` and the user types during the step `typedIn`. */
async function steps(afterTurn, later, typedIn?) {
  const turn = { afterTurn };
  const done = [];
  const step = (name, result?) => async () => {
    done.push(name);
    if (name === typedIn) turn.afterTurn = undefined;
    return result?.();
  };
  const host = { sleep: step('sleep'), askAgain: step('ask', () => later.shift()) };
  return [await startNextTurn(turn, { ...host, relay: step('relay'), continue: step('continue') }), ...done];
}

it('waits as often as it is told, and then starts the turn', async () => {
  expect(await steps([WAIT], [[WAIT], [GO_ON]])).toEqual([true, 'sleep', 'ask', 'sleep', 'ask', 'continue']);
  expect(await steps([{ type: 'relay', prompt: 'Go on' }], [])).toEqual([true, 'relay']);
  expect(await steps([WAIT], [[]])).toEqual([false, 'sleep', 'ask']);
});

it('starts no turn once the user has begun one', async () => {
  expect(await steps([WAIT], [[GO_ON]], 'sleep')).toEqual([true, 'sleep']);
  expect(await steps([WAIT], [[GO_ON]], 'ask')).toEqual([true, 'sleep', 'ask']);
});

const harness = defineHarness({
  name: 'test',
  declarations: [],
  hooks: async () => ({
    declaration: { harness: 'test', mode: 'hooks', effects: [] },
    parse: (input) => input,
    decode: (event) => ({ event }),
    encode: (effects) => effects,
    encodeOversize: (field, cause) => [field('event'), cause],
  }),
});

it('has a command hook pass on what the user was to be told before a wait', async () => {
  const notice = { type: 'notify', text: 'Waiting for the limit' };
  const dispatch = async ({ outcome }) => (outcome === 'waited' ? [GO_ON] : [notice, WAIT]);
  const input = JSON.stringify({ type: 'turn-end', session: { id: 's', cwd: '/' } });
  expect(JSON.parse(await answerHook(harness, input, {}, () => ({ dispatch })))).toEqual([notice, GO_ON]);
});

it('answers an oversize input from its start', async () => {
  expect(await answerOversizeHook(harness, '{"event": "result", "text": "aaa', 'Too large.')).toBe(
    '["result","Too large."]',
  );
});
