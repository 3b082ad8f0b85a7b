import { HOOKS } from '@carryon/adapter-claude/node';
import { PROTOCOL_VERSION } from '@carryon/core';
import { describe, expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { madeUpToken } from '../../../test-support/secrets.ts';
import { Dispatcher, findHome, Shields } from '../src/index.ts';
import { ProxyMarks } from '../src/secrets/proxy-marks.ts';
import { Marks } from '../src/system/marks.ts';
import { World } from './world.ts';

describe('the line on work that was carried over', () => {
  const TASK = 'Add tax to the cart';
  const line = (start, { id }) => [`${start}. To read it: carryon handoff show ${id.slice(0, 8)}`];

  it('says what, from where and how to read it, on each occasion', async () => {
    const world = await World.create();
    const first = await world.launch({ showsRoutine: true });
    expect(first.notices).toEqual([]);
    await first.turn(TASK);
    const from = { id: first.id };
    await first.compact();
    expect(first.notices).toEqual(line(`Your work on "${TASK}" was carried over into the new context`, from));
    await first.clear();
    expect(first.notices).toEqual(
      line(`A summary of your work on "${TASK}" was carried over from the session that you just cleared`, from),
    );
    const asked = line(`Your work on "${TASK}" was carried over from your claude session`, from);
    await first.send({ type: 'prompt', text: 'continue' });
    expect(first.notices).toEqual(asked);
    await first.send({ type: 'command', name: 'replay', args: from.id });
    expect(first.notices).toEqual(asked);
  });

  it('names the work, and not the "carry on" that took it up', async () => {
    const world = await World.create();
    const first = await world.launch({ showsRoutine: true });
    await first.turn(TASK);
    await first.clear();
    await first.turn('carry on');
    await first.compact();
    expect(first.notices).toEqual([expect.stringContaining(`Your work on "${TASK}"`)]);
  });

  it.each([
    ['is shown', {}, { showsRoutine: true }, [1, 1]],
    ['is left out by the setting', { notices: { enabled: false } }, { showsRoutine: true }, [0, 0]],
    ['tells an adapter that has not asked for it only of a crash', {}, {}, [0, 1]],
    ['is left out where nobody is at the prompt', {}, { showsRoutine: true, attended: false }, [0, 0]],
  ])('%s', async (_, config, options, counts) => {
    const world = await World.create(config);
    const first = await world.launch(options);
    await first.turn(TASK);
    expect(await first.compact()).toContain(TASK);
    const { notices } = first;
    await first.kill();
    expect([notices.length, (await world.launch(options)).notices.length]).toEqual(counts);
  });
});

describe('the line on secrets that were masked', () => {
  /** A new engine process. Sending an event gives its notices. */
  function engineIn(scratch, hello = {}) {
    const dispatcher = new Dispatcher(
      { protocol: PROTOCOL_VERSION, ...HOOKS, cwd: scratch.project, ...hello },
      { shields: new Shields(findHome(scratch.env), scratch.env), background: async () => [] },
    );
    return async (event, { id = 'one', attended = true } = {}) => {
      const session = { id, transcript: '', cwd: scratch.project, attended };
      const effects = await dispatcher.dispatch(event.type === 'content' ? event : { session, ...event });
      return effects.flatMap(({ type, text }) => (type === 'notify' ? text : []));
    };
  }
  const result = (value = madeUpToken(), more = {}) => ({
    type: 'tool-result',
    tool: 'Bash',
    outcome: 'ok',
    value,
    ...more,
  });
  const content = (value = madeUpToken()) => ({ type: 'content', source: 'test', value });
  const ONE = [expect.stringMatching(/^A secret was masked \(GITHUB_TOKEN\)/)];

  it('comes once in a session, through a compaction and a new engine', async () => {
    const scratch = new Scratch();
    const send = engineIn(scratch);
    expect(await send(result('plain, with {{SECRET_1a2b3c4d}}'))).toEqual([]);
    expect(await send(result(`${madeUpToken()} ${madeUpToken()} {{SECRET_1a2b3c4d}}`))).toEqual([
      '2 secrets were masked (GITHUB_TOKEN), so the model sees placeholders. To list all that are masked: carryon shield list',
    ]);
    await send({ type: 'start', source: 'compaction' });
    expect([await send(result()), await engineIn(scratch)(result())]).toEqual([[], []]);
    expect(await send(result(), { id: 'two' })).toEqual(ONE);
  });

  it.each([content(), result(madeUpToken(), { agent: 'helper' })])('waits until it can be seen', async (event) => {
    const send = engineIn(new Scratch());
    expect([await send(event), await send({ type: 'turn-end' })]).toEqual([[], ONE]);
  });

  it('tells of what only the proxy has masked', async () => {
    const scratch = new Scratch();
    const send = engineIn(scratch, { proxy: 'http://127.0.0.1:1' });
    expect(await send({ type: 'turn-end' })).toEqual([]);
    new ProxyMarks(new Marks(findHome(scratch.env))).leaveRaw('one');
    expect(await send({ type: 'turn-end' })).toEqual([expect.stringMatching(/^Secrets were masked/)]);
  });

  it('is not given for a prompt that was refused, or a result that could not be masked', async () => {
    const send = engineIn(new Scratch());
    const text = madeUpToken();
    await send(content(text));
    expect(await send({ type: 'prompt', text })).toEqual([]);
    expect(await send(result(text, { final: true }))).toEqual([expect.stringContaining('cannot mask')]);
    expect(await send({ type: 'turn-end' })).toEqual([]);
  });

  it('is left out with nobody there, for an adapter that has not asked, and by the setting, unlike a warning', async () => {
    const scratch = new Scratch();
    expect(await engineIn(scratch)(result(), { attended: false })).toEqual([]);
    expect(await engineIn(scratch, { showsRoutine: undefined })(result())).toEqual([]);
    scratch.write(`${scratch.carryonHome}/config.json`, '{ "notices": { "enabled": false } }');
    const send = engineIn(scratch);
    expect(await send(result())).toEqual([]);
    expect(await send(result(madeUpToken(), { final: true }))).toHaveLength(1);
  });
});
