import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { times } from './rig/dice.ts';
import { pretendClock } from './rig/illusions.ts';
import { LiveSession } from './rig/session.ts';
import { World } from './rig/world.ts';

/** The harness has the same clock as carryon. */
function stamped(session, hours) {
  const { transcript } = session;
  const add = transcript.add.bind(transcript);
  transcript.add = (fields) => add({ ...fields, timestamp: new Date(Date.now() + hours() * 3_600_000).toISOString() });
  return session;
}

function withClock() {
  const world = new World();
  const set = pretendClock(world);
  let offset = 0;
  const jump = (hours) => {
    offset = hours;
    set(hours);
  };
  return { world, jump, newSession: () => stamped(new LiveSession(world), () => offset) };
}

describe('a clock that jumps', () => {
  it('by years, between any two turns, loses and reorders nothing', async () => {
    const { world, jump, newSession } = withClock();
    const session = newSession();
    await session.start();
    for (const _ of times(10, 200)) {
      jump(world.dice.below(200_000) - 100_000);
      await session.turn();
    }
    await session.end();
    const { events, handoff } = (await world.inspect())[session.id];
    const typed = session.transcript.records
      .map(({ message }) => message.content)
      .filter((text) => typeof text === 'string');
    expect(events.filter(({ kind }) => kind === 'prompt').map(({ text }) => text)).toEqual(typed);
    expect([handoff.state.prompts.at(-1).text, session.notices]).toEqual([typed.at(-1), []]);
  });

  it.each([-5, 5])('by %i hours still has each session given the work of the one before', async (hours) => {
    const { world, jump, newSession } = withClock();
    let last;
    for (const [index, offset] of [0, 0, hours, hours, hours].entries()) {
      jump(offset);
      const session = newSession();
      const baton = await session.start();
      if (last) expect(baton, `session ${index}`).toContain(last);
      await session.turn();
      last = session.transcript.records[0].message.content;
      await session.end();
    }
    await world.inspect();
  });

  it("back does not keep a killed process's lock alive", async () => {
    const { world, jump } = withClock();
    mkdirSync(join(world.carryonHome, 'locks/knowledge.lock'), { recursive: true });
    jump(-24);
    expect((await world.run(['note', 'new', 'Feeding', '--body', 'Herring.'])).entry.title).toBe('Feeding');
  });
});
