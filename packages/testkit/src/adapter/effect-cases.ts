import { randomBytes } from 'node:crypto';
import type { Declaration, Effect, HostEvent } from '@carryon/core';
import { canCarry } from '@carryon/core/client';
import { expect, it, vi } from 'vitest';
import { occurrences, replaced, Stage, WORDS } from './stage.ts';
import type { AdapterUnderTest } from './types.ts';

type Cases = <Payload>(adapter: AdapterUnderTest<Payload>) => void;

/** A busy machine can take longer than vitest's one second. */
const PATIENCE = { timeout: 30_000 };
const SAID = 'engine-words';
const INJECT: Effect[] = [{ type: 'inject', text: SAID }];
const DENY: Effect[] = [{ type: 'deny', reason: SAID }];
const rewriting = (value: unknown, text: string): Effect[] => [{ type: 'rewrite', value: replaced(value, text, SAID) }];

/** Those of `events` at which the adapter declares the effect. */
const carrying = (
  { declaration }: { declaration: Declaration },
  effect: Effect['type'],
  ...events: HostEvent['type'][]
) => events.filter((event) => canCarry(declaration, event, effect));

const inject: Cases = (adapter) => {
  const events = carrying(adapter, 'inject', 'start', 'prompt', 'tool-result');
  it.each(events)('at %s reaches the model once, and not the user', async (type) => {
    let answers = 1;
    const stage = new Stage(adapter, { [type]: () => (answers-- > 0 ? INJECT : []) });
    await stage.play('prompt', 'tool');
    expect(stage.model).toContain(SAID);
    await stage.play('turnEnd', 'prompt', 'tool');
    expect(
      [occurrences(stage.model, SAID), occurrences(stage.model, WORDS.OUTPUT), stage.user],
      'The model must get the text once and each output, and the user nothing',
    ).toEqual([1, 2, '']);
  });

  if (!adapter.recordings.compaction || !events.includes('start')) return;
  it('after a compaction reaches the model by its next request', async () => {
    const stage = new Stage(adapter, { start: ({ source }) => (source === 'compaction' ? INJECT : []) });
    expect(occurrences((await stage.play('prompt', 'compaction', 'prompt')).model, SAID)).toBe(1);
  });
};

const notify: Cases = (adapter) => {
  const events = carrying(adapter, 'notify', 'start', 'prompt', 'tool-result', 'turn-end');
  it.each(events)('at %s reaches the user, and not the model', async (type) => {
    const stage = new Stage(adapter, { [type]: () => [{ type: 'notify', text: SAID }] });
    await stage.play('prompt', 'tool', 'turnEnd');
    expect(
      [occurrences(stage.user, SAID), occurrences(stage.model, SAID)],
      'The user must see the notice once, and the model never',
    ).toEqual([1, 0]);
  });
};

const rewrite: Cases = (adapter) => {
  const masking = () => new Stage(adapter, { 'tool-result': ({ value }) => rewriting(value, WORDS.OUTPUT) });

  if (canCarry(adapter.declaration, 'tool-result', 'rewrite'))
    it('of a result is all that the model gets of it', async () => {
      const { model } = await masking().play('tool');
      expect(
        [model.includes(SAID), model.includes(WORDS.OUTPUT)],
        'The model must get the rewritten output, and not the original',
      ).toEqual([true, false]);
    });

  if (canCarry(adapter.declaration, 'tool-result', 'rewrite'))
    it('of a failure is too, unless the adapter says that it cannot be', async () => {
      const { model, engine } = await masking().play('failure');
      if (engine.events.some((event) => event.type === 'tool-result' && event.final))
        expect(adapter.declaration.unmasked ?? []).not.toEqual([]);
      else
        expect(
          [model.includes(SAID), model.includes(WORDS.OUTPUT)],
          'The model must get the rewritten output, and not the original',
        ).toEqual([true, false]);
    });

  if (canCarry(adapter.declaration, 'tool-call', 'rewrite'))
    it("of a call's input reaches the tool, and not the model", async () => {
      const stage = new Stage(adapter, { 'tool-call': ({ input }) => rewriting(input, WORDS.INPUT) });
      const { tool, model } = await stage.play('tool');
      expect(
        [tool.includes(SAID), tool.includes(WORDS.INPUT), model.includes(SAID)],
        'The tool must get the rewritten input and not the original, and the model must not see it',
      ).toEqual([true, false, false]);
    });

  it('of a prompt reaches the model in its place, if the adapter offers it for that', async () => {
    const stage = new Stage(adapter, {
      typing: ({ text }) => rewriting(text, WORDS.TYPED),
      content: ({ value }) => rewriting(value, WORDS.TYPED),
    });
    const { model, engine } = await stage.play('prompt');
    // With no `typing`, the engine refuses a prompt that holds a secret.
    if (engine.events.some(({ type }) => type === 'typing'))
      expect(
        [model.includes(SAID), model.includes(WORDS.TYPED)],
        'The model must get the rewritten prompt, and not what was typed',
      ).toEqual([true, false]);
    else expect(adapter.declaration.effects).toContain('deny');
  });
};

const deny: Cases = (adapter) => {
  if (canCarry(adapter.declaration, 'tool-call', 'deny'))
    it('of a call keeps the tool from running, and tells the model why', async () => {
      const { tool, model } = await new Stage(adapter, { 'tool-call': () => DENY }).play('tool');
      expect([tool, model], 'The tool must not run, and the model must be told why').toEqual([
        '',
        expect.stringContaining(SAID),
      ]);
    });

  if (canCarry(adapter.declaration, 'prompt', 'deny'))
    it('of a prompt keeps it from the model, and tells the user why', async () => {
      const { model, user } = await new Stage(adapter, { typing: () => DENY, prompt: () => DENY }).play('prompt');
      expect([model.includes(WORDS.TYPED), user], 'The prompt must not be sent, and the user must be told why').toEqual(
        [false, expect.stringContaining(SAID)],
      );
    });
};

const ask: Cases = (adapter) =>
  it.each([true, false])('runs the tool only if the user agrees: %s', async (agrees) => {
    const stage = new Stage(adapter, { 'tool-call': () => [{ type: 'ask', reason: SAID }] });
    stage.userAgrees = agrees;
    const { user, tool, engine } = await stage.play('tool');
    const isAttended = engine.events.some((event) => 'session' in event && event.session.attended);
    expect(
      [user.includes(SAID), tool !== ''],
      'A user who is there must be asked, and the tool must run only if they agree',
    ).toEqual([isAttended, isAttended && agrees]);
  });

const standby: Cases = (adapter) =>
  it.each([
    ['does not start', { at: 'start', message: 'node was not found' }],
    ['speaks another version', { at: 'hello', message: 'The adapter speaks protocol 1, and this engine speaks 99.' }],
  ] as const)('masks, goes on and says why once, if the engine %s', async (_, fault) => {
    const secret = ['ghp', randomBytes(60).toString('base64').replace(/\W/g, '').slice(0, 36)].join('_');
    const stage = new Stage(adapter, {}, { ...WORDS, TYPED: `Use ${secret}`, OUTPUT: `Got ${secret}` });
    stage.engine.fault = fault;
    const { model, user, tool } = await stage.play('prompt', 'tool', 'failure', 'turnEnd', 'prompt');
    expect(model).toMatch(/Use \{\{GITHUB_TOKEN_MASKED.*Got \{\{GITHUB_TOKEN_MASKED/);
    expect(
      [model.includes(secret), occurrences(user, fault.message), tool === ''],
      'The secret must stay masked, the user be told once, and the tool still run',
    ).toEqual([false, 1, false]);
  });

const reply: Cases = (adapter) =>
  it('answers a command with no model', async () => {
    const stage = new Stage(adapter, { command: ({ name, args }) => [{ type: 'reply', text: `${name} of ${args}` }] });
    const { user, model } = await stage.play('command');
    expect([user, model]).toEqual([expect.stringContaining(`status of ${WORDS.TYPED}`), '']);
  });

const relay: Cases = (adapter) =>
  it('clears the context once the turn is over, and then gives the prompt', async () => {
    const stage = new Stage(adapter, { 'turn-end': () => [{ type: 'relay', prompt: SAID }] });
    await stage.play('prompt', 'turnEnd');
    await vi.waitFor(() => expect(stage.model).toContain(SAID), PATIENCE);
    expect(stage.model).not.toContain(WORDS.TYPED);
  });

const goOn: Cases = (adapter) =>
  it('starts another turn in the same context', async () => {
    let answers = 1;
    const stage = new Stage(adapter, { 'turn-end': () => (answers-- > 0 ? [{ type: 'continue', prompt: SAID }] : []) });
    await stage.play('prompt', 'turnEnd');
    await vi.waitFor(() => expect(stage.model).toContain(SAID), PATIENCE);
    expect(stage.model).toContain(WORDS.TYPED);
  });

const wait: Cases = (adapter) =>
  it('asks again afterwards', async () => {
    const stage = new Stage(adapter, {
      'turn-end': ({ outcome }) => [outcome === 'waited' ? { type: 'notify', text: SAID } : { type: 'wait', ms: 10 }],
    });
    await stage.play('prompt', 'turnEnd');
    await vi.waitFor(() => expect(stage.user).toContain(SAID), PATIENCE);
  });

const image: Cases = (adapter) =>
  it("goes with the answer to the model's call", async () => {
    const stage = await new Stage(adapter, {
      'list-tools': () => [{ type: 'tools', tools: [{ name: 'look', description: 'Looks', inputSchema: {} }] }],
      'run-tool': () => [
        { type: 'answer', text: 'A crop' },
        { type: 'image', width: 1, height: 1, mediaType: 'image/png', base64: SAID },
      ],
    }).play();
    for (const call of stage.offered.values()) await call({});
    expect(stage.model).toContain(SAID);
  });

const gauge: Cases = (adapter) =>
  it('is drawn, from a size that the adapter reported', async () => {
    const reading = { tokens: 42_000, threshold: 100_000 };
    const stage = new Stage(adapter, {
      'turn-end': ({ context }) => (context?.tokens ? [{ type: 'gauge', reading, look: {}, offer: false }] : []),
    });
    expect((await stage.play('prompt', 'turnEnd')).user).toContain('58%');
  });

const offering = <Payload>(adapter: AdapterUnderTest<Payload>) =>
  new Stage(adapter, {
    'list-tools': () => [{ type: 'tools', tools: [{ name: 'recall', description: 'Looks back', inputSchema: {} }] }],
    'run-tool': ({ name, input }) => [{ type: 'answer', text: `${name} of ${Object(input).query}` }],
  }).play();

const tools: Cases = (adapter) =>
  it("are offered under names that cannot be the harness's own", async () => {
    expect([...(await offering(adapter)).offered.keys()]).toEqual([expect.stringMatching(/carryon.*recall/)]);
  });

const answer: Cases = (adapter) =>
  it("is the result of the model's call", async () => {
    const stage = await offering(adapter);
    for (const call of stage.offered.values()) await call({ query: 'prices' });
    expect(stage.model).toContain('recall of prices');
  });

/** What declaring each effect commits an adapter to. */
export const effectCases: Record<Effect['type'], Cases> = {
  inject,
  notify,
  rewrite,
  deny,
  ask,
  standby,
  reply,
  relay,
  continue: goOn,
  wait,
  image,
  gauge,
  tools,
  answer,
};
