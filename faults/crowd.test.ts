import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { range, times } from './rig/dice.ts';
import { pretendNetwork } from './rig/illusions.ts';
import { LiveSession } from './rig/session.ts';
import { eventsOf, expectStartOf, World } from './rig/world.ts';

describe.each(['a local disk', 'a network file system'])('16 processes at once, on %s,', (disk) => {
  it.each(times(1, 3))('share one new store, vault and knowledge folder (%i)', async () => {
    const world = new World();
    if (disk !== 'a local disk') pretendNetwork(world);
    const past = world.past(6, 40);
    const common = world.secret();
    const sessions = range(8).map(() => new LiveSession(world));

    const work = async (session) => {
      await session.start();
      await session.reveal(common);
      for (const _ of times(3, 20)) await session.turn();
      expect(existsSync(`${world.store}-wal`)).toBe(disk === 'a local disk');
      await session.end();
    };
    const command = async (index) => {
      const steps = [
        () => world.run(['ingest']),
        () => world.run(['note', 'new', 'One title', '--kind', 'adr', '--body', `Writer ${index}: ${world.secret()}`]),
      ];
      for (const step of index % 2 ? steps : steps.reverse()) await step();
    };
    await Promise.all([...sessions.map(work), ...range(8).map(command)]);

    const [contents, vault] = [await world.inspect(), world.vault()];
    expect(sessions.flatMap(({ notices }) => notices)).toEqual([]);
    expect(past.map((id) => contents[id].events.length)).toEqual(past.map(() => 160));
    for (const { id, events, masked } of sessions) {
      expect(contents[id]).toMatchObject({ events: { length: events }, handoff: { position: events } });
      expect([...masked].filter(([placeholder, secret]) => vault.get(placeholder) !== secret)).toEqual([]);
    }
    const { entries } = await world.run(['note', 'list']);
    expect(new Set(entries.map(({ id }) => /\d{4}/.exec(id)[0])).size).toBe(8);
  });
});

it('backs up and restores while sessions are running', async () => {
  const world = new World();
  world.past(4, 40);
  await world.run(['ingest']);
  const sessions = range(3).map(() => new LiveSession(world));
  for (const session of sessions) await session.start().then(() => session.turn());
  let isOver = false;
  const working = sessions.map(async (session) => {
    while (!isOver) await session.turn().then(() => new Promise((resolve) => setTimeout(resolve, 50)));
    await session.end();
  });

  const restored = [];
  for (const round of times(1, 8)) {
    const [backup, home] = [join(world.root, `backup${round}`), join(world.root, `home${round}`)];
    const acknowledged = sessions.map(({ id, events, masked }) => ({ id, events, masked: [...masked] }));
    await world.run(['backup', backup]);
    await world.run(['restore', backup], { CARRYON_HOME: home });
    expect((await world.run(['restore', backup])).events).toBe(0);
    const [contents, vault] = [await world.inspect(home), world.vault(home)];
    for (const { id, events, masked } of acknowledged) {
      expect(contents[id].events.length).toBeGreaterThanOrEqual(events);
      expect(masked.filter(([placeholder, secret]) => vault.get(placeholder) !== secret)).toEqual([]);
    }
    restored.push(contents);
  }
  isOver = true;
  await Promise.all(working);

  const whole = await world.inspect();
  for (const contents of restored) {
    expect(Object.keys(contents)).toHaveLength(7);
    expectStartOf(contents, whole);
  }
  for (const { id, events, notices } of sessions) expect([eventsOf(whole)[id].length, notices]).toEqual([events, []]);
});
