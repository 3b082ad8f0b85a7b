import { expect, it } from 'vitest';
import { oweStart, withOwedStart } from '../src/late-start.ts';

const session = { id: 'one', transcript: '', cwd: '/shop', attended: true };
const BATON = { type: 'inject', text: 'The baton' };

function owed() {
  const noted = new Map();
  const notes = {
    get: (name) => noted.get(name),
    set: (name, text) => noted.set(name, text),
    take: (name) => [noted.get(name), noted.delete(name)][0],
  };
  const heard = [];
  async function dispatch({ type, text, value, name }) {
    if (type === 'content') return value === 'secret' ? [{ type: 'rewrite' }] : [];
    heard.push(type);
    if (type === 'start') return [BATON];
    if (name === 'status') return [{ type: 'reply' }];
    return text === 'secret' ? [{ type: 'deny' }] : [];
  }
  oweStart(notes, session.id, 'clear');
  return { heard, send: (event) => withOwedStart({ session, ...event }, { dispatch }, notes) };
}

it('keeps a start until its baton can reach the model, and then sends it once, before the prompt', async () => {
  const { heard, send } = owed();
  await send({ type: 'prompt', text: 'secret' });
  await send({ type: 'command', name: 'status' });
  await send({ type: 'tool-result', agent: 'helper' });
  const answers = [await send({ type: 'prompt', text: 'Go on.' }), await send({ type: 'prompt', text: 'Again.' })];
  expect(answers).toEqual([[BATON], []]);
  expect(heard).toEqual(['prompt', 'command', 'tool-result', 'start', 'prompt', 'prompt']);
});

it.each([{ type: 'command', name: 'handoff' }, { type: 'tool-result' }])('sends it with %j', async (event) => {
  expect(await owed().send(event)).toEqual([BATON]);
});
