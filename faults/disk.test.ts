import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, it, onTestFinished } from 'vitest';
import { times } from './rig/dice.ts';
import { LiveSession } from './rig/session.ts';
import { eventsOf, expectStartOf, World } from './rig/world.ts';

/** A world whose carryon folder is on a small disk of its own. */
function onOwnDisk() {
  const world = new World();
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=24m', 'tmpfs', world.carryonHome]);
  onTestFinished(() => void execFileSync('umount', ['--lazy', world.carryonHome]));
  const ballast = join(world.carryonHome, 'ballast');
  return {
    world,
    fill(leaving = 0) {
      const { bavail, bsize } = statfsSync(world.carryonHome);
      writeFileSync(ballast, Buffer.alloc(bavail * bsize - leaving));
    },
    free: () => rmSync(ballast),
    remount: (mode) => execFileSync('mount', ['-o', `remount,bind,${mode}`, world.carryonHome]),
  };
}

async function expectRefusal(world, args, cause) {
  const { status, stderr } = await world.start(args).ended;
  expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringMatching(cause) });
  expect(stderr).not.toContain('This is a bug');
}

describe.skipIf(!process.env.FAULT_MOUNTS)('a disk', () => {
  it('that fills up at any point of an ingest loses nothing', async () => {
    const { world, fill, free } = onOwnDisk();
    for (const round of times(2, 15)) {
      const before = eventsOf(await world.inspect());
      const added = world.past(4, 60);
      fill(round === 0 ? 0 : world.dice.below(300_000));
      await expectRefusal(world, ['ingest'], /disk|space/);
      free();
      const left = await world.inspect();
      expect(eventsOf(left)).toMatchObject(before);
      await world.run(['ingest']);
      const whole = await world.inspect();
      expectStartOf(left, whole);
      expect(added.map((id) => whole[id].events.length)).toEqual([240, 240, 240, 240]);
    }
  });

  it('that is full leaves notes and settings as they were', async () => {
    const { world, fill, free } = onOwnDisk();
    const { entry } = await world.run(['note', 'new', 'Feeding', '--body', 'Herring.']);
    await world.run(['config', 'set', 'handoff.share', 'false']);
    const files = () => [entry.path, join(world.carryonHome, 'config.json')].map((path) => readFileSync(path, 'utf8'));
    const [before, names] = [files(), readdirSync(join(entry.path, '..'))];
    // An open store keeps its log, so that it is the note's write that fails.
    const session = new LiveSession(world);
    await session.start();
    fill();
    await expectRefusal(world, ['note', 'edit', entry.id, '--body', 'Mackerel.'], /disk|space/);
    await expectRefusal(world, ['config', 'set', 'handoff.share', 'true'], /disk|space/);
    free();
    expect([files(), readdirSync(join(entry.path, '..'))]).toEqual([before, names]);
  });

  it('that is full for a while holds up no session, which is told once and catches up', async () => {
    const { world, fill, free } = onOwnDisk();
    const session = new LiveSession(world);
    await session.start();
    await session.turn();
    fill();
    for (const _ of times(30, 100)) await session.turn();
    expect(session.notices).toContainEqual(expect.stringMatching(/not being saved.*disk/));
    expect(session.notices.length, session.notices.join('\n')).toBeLessThanOrEqual(3);
    free();
    await session.turn();
    await session.end();
    expect((await world.inspect())[session.id].events).toHaveLength(session.events);
    const vault = world.vault();
    expect([...session.masked].filter(([placeholder, secret]) => vault.get(placeholder) !== secret)).toEqual([]);
  });

  it.each([true, false])(
    'that is read-only holds up no session, and lets no secret by (used before: %s)',
    async (isUsed) => {
      const { world, remount } = onOwnDisk();
      world.past(2, 5);
      if (isUsed) await world.run(['ingest']);
      remount('ro');
      await expectRefusal(world, ['ingest'], /writable/);
      const session = new LiveSession(world);
      await session.start();
      for (const _ of times(3, 10)) await session.turn();
      expect(session.notices.filter((text) => text.includes('not being saved'))).toHaveLength(1);
      remount('rw');
      await session.turn();
      await session.end();
      expect((await world.inspect())[session.id].events).toHaveLength(session.events);
    },
  );
});

describe('a database that another program has locked', () => {
  async function locked() {
    const world = new World();
    const session = new LiveSession(world);
    await session.start();
    await session.turn();
    const other = new Database(world.store).exec('begin exclusive');
    onTestFinished(() => void other.close());
    return { world, session, unlock: () => other.close() };
  }

  it('is waited for', async () => {
    const { world, session, unlock } = await locked();
    setTimeout(unlock, 1000);
    await session.turn();
    expect([(await world.inspect())[session.id].events.length, session.notices]).toEqual([8, []]);
  });

  it('is named if it stays so, while masking and search go on, and nothing is lost', async () => {
    const { world, session, unlock } = await locked();
    const [past] = world.past(1, 5);
    await Promise.all([expectRefusal(world, ['ingest'], /is locked/), session.turn()]);
    expect((await world.run(['search', 'please'])).hits).toHaveLength(1);
    expect(session.notices).toEqual([expect.stringContaining('is locked')]);
    unlock();
    await session.end();
    await world.run(['ingest']);
    expect(await world.inspect()).toMatchObject({
      [session.id]: { events: { length: 8 } },
      [past]: { events: { length: 20 } },
    });
  });
});
