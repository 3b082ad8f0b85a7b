import { readFileSync, rmSync, statSync, truncateSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { overwritePage, PAGE_BYTES, pagesOf } from '../test-support/damage.ts';
import { recoverStore, storeProblems } from '../test-support/recovery.ts';
import { range, times } from './rig/dice.ts';
import { LiveSession } from './rig/session.ts';
import { eventsOf, World } from './rig/world.ts';

const anyPage = ({ store, dice }) => 1 + dice.below(statSync(store).size / PAGE_BYTES);

describe.each([
  ['a page of zeros', (world) => overwritePage(world.store, anyPage(world))],
  ['a page of noise', (world) => overwritePage(world.store, anyPage(world), world.dice.bytes(PAGE_BYTES))],
  [
    'noise in a page of its first 40',
    ({ store, dice }) => overwritePage(store, 1 + dice.below(40), dice.bytes(PAGE_BYTES)),
  ],
  ['twenty bad pages', (world) => range(20).map(() => overwritePage(world.store, anyPage(world)))],
  ['its end cut off', ({ store, dice }) => truncateSync(store, 100 + dice.below(statSync(store).size - PAGE_BYTES))],
])('a store with %s', (_, damage) => {
  it.each([true, false])('is set aside and recovered (transcripts kept: %s)', async (hasTranscripts) => {
    const world = new World().enter();
    const [forgotten] = world.past(7, 50);
    await world.run(['ingest']);
    await world.run(['forget', '--session', forgotten, '--yes']);
    const whole = eventsOf(await world.inspect());
    if (!hasTranscripts) rmSync(world.transcripts, { recursive: true });

    const reset = world.remember();
    let [found, kept] = [0, 0];
    while (found < times(1, 15).length) {
      reset();
      damage(world);
      const damaged = readFileSync(world.store);
      // A page that is not in use can hold anything.
      if ((await storeProblems()).length === 0) {
        expect(eventsOf(await world.inspect())).toEqual(whole);
        continue;
      }
      found++;
      const { setAside } = await recoverStore();
      expect(readFileSync(setAside[0]).equals(damaged)).toBe(true);
      const left = eventsOf(await world.inspect());
      if (hasTranscripts) expect(left).toEqual(whole);
      for (const [id, events] of Object.entries(left)) {
        const present = new Set(events);
        expect(events).toEqual(whole[id].filter((event) => present.has(event)));
        kept += events.length;
      }
    }
    if (!hasTranscripts) console.info(`Recovered ${((100 * kept) / (found * 6 * 200)).toFixed(0)}% of the events.`);
  });
});

it('keeps a running session through a recovery', async () => {
  const world = new World();
  world.past(2, 20);
  await world.run(['ingest']);
  const session = new LiveSession(world);
  await session.start();
  await session.turn();
  await world.run(['handoff', '--session', session.id, '--avoid', 'The billing module']);
  overwritePage(world.store, pagesOf(world.store, 'blocks')[0]);

  let isOver = false;
  const recovery = world.startRecovery().ended.finally(() => {
    isOver = true;
  });
  while (!isOver) await session.turn().then(() => new Promise((resolve) => setTimeout(resolve, 20)));
  await recovery;
  await session.turn();
  await session.end();

  const contents = await world.inspect();
  expect(
    Object.values(contents)
      .map(({ events }) => events.length)
      .sort(),
  ).toEqual([80, 80, session.events].sort());
  expect(contents[session.id].handoff).toMatchObject({
    position: session.events,
    notes: { avoid: ['The billing module'] },
  });
});
