import { type HostEvent, PROTOCOL_VERSION } from '@carryon/core';
import { expect, it } from 'vitest';
import { breaking } from './schemas.ts';
import { type Moment, Stage, WORDS } from './stage.ts';
import type { AdapterUnderTest } from './types.ts';

const holding = (text: string) => expect.toSatisfy((value) => JSON.stringify(value).includes(text));

/** What every adapter owes the engine, whatever it declares. */
export function eventCases<Payload>(adapter: AdapterUnderTest<Payload>): void {
  const { declaration, recordings } = adapter;
  const whole: Moment[] = ['prompt', 'tool', 'failure', 'turnEnd', 'compaction', 'command', 'end'];
  const wholeSession = () => new Stage(adapter).play(...whole.filter((moment) => recordings[moment]));

  /** Those that concern the session. Which others an adapter sends for the shield depends on its harness. */
  async function eventsAt(moment: Moment) {
    const stage = await new Stage(adapter).play();
    const before = stage.engine.events.length;
    await stage.play(moment);
    // The session's start may have been put off until now.
    const isLateStart = (event: HostEvent) => event.type === 'start' && event.source === 'new';
    return stage.engine.events.slice(before).filter((event) => 'session' in event && !isLateStart(event));
  }

  it('says hello first, with the version and what it declares', async () => {
    const { unmasked: _, ...declared } = declaration;
    expect(breaking('declaration', [declaration])).toEqual([]);
    expect((await new Stage(adapter).play('prompt')).engine.requests[0]).toMatchObject({
      method: 'hello',
      params: { protocol: PROTOCOL_VERSION, ...declared },
    });
  });

  it('sends only what the published schema allows', async () => {
    expect(breaking('protocol', (await wholeSession()).engine.requests)).toEqual([]);
  });

  it('starts one new session, and names it in every event', async () => {
    const events = (await new Stage(adapter).play('prompt', 'tool', 'turnEnd')).engine.events;
    const ofSession = events.filter((event) => 'session' in event);
    expect(ofSession[0]).toMatchObject({ type: 'start', source: 'new' });
    expect(ofSession.filter(({ type }) => type === 'start')).toHaveLength(1);
    expect(new Set(ofSession.map(({ session }) => `${session.id} ${session.transcript}`)).size).toBe(1);
  });

  it('gives a prompt word for word', async () => {
    expect(await eventsAt('prompt')).toMatchObject([{ type: 'prompt', text: WORDS.TYPED }]);
  });

  it('gives a call with what it does, and then its result', async () => {
    const use = { input: holding(WORDS.INPUT), action: { type: expect.stringMatching(/^(?:command|edit)$/) } };
    expect(await eventsAt('tool')).toMatchObject([
      { type: 'tool-call', ...use },
      { type: 'tool-result', ...use, outcome: 'ok', value: holding(WORDS.OUTPUT) },
    ]);
  });

  it('gives a failure as text', async () => {
    const value = expect.stringContaining(WORDS.OUTPUT);
    expect((await eventsAt('failure')).at(-1)).toMatchObject({ type: 'tool-result', outcome: 'error', value });
  });

  it('gives the end of a turn, and of the session', async () => {
    expect([await eventsAt('turnEnd'), await eventsAt('end')]).toMatchObject([
      [{ type: 'turn-end' }],
      [{ type: 'end' }],
    ]);
  });

  if (recordings.compaction) {
    it('gives a compaction before it happens, and a start after it', async () => {
      const expected = [{ type: 'compacting' }, { type: 'start', source: 'compaction' }];
      expect(await eventsAt('compaction')).toMatchObject(expected);
    });
  }

  it('changes nothing, and says nothing, when there is no effect', async () => {
    const { model, tool, user } = await new Stage(adapter).play('prompt', 'tool', 'turnEnd', 'end');
    expect(model).toMatch(new RegExp(`${WORDS.TYPED}.*${WORDS.OUTPUT}`));
    expect([tool, user]).toEqual([expect.stringContaining(WORDS.INPUT), '']);
  });
}
