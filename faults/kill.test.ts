import { existsSync, readdirSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, it } from 'vitest';
import { overwritePage, pagesOf } from '../test-support/damage.ts';
import { filesHolding } from '../test-support/secrets.ts';
import { Transcript } from '../test-support/transcript.ts';
import { range, times } from './rig/dice.ts';
import { Killer } from './rig/killer.ts';
import { Gone, LiveSession } from './rig/session.ts';
import { eventsOf, expectStartOf, World } from './rig/world.ts';

/** Forty each for ingest, handoff, the vault, migration and gc. */
const ROUNDS = times(2, 40);
const HALF = times(1, 20);
const FEW = times(1, 10);

/** Spares a test the 20 s for which a killed process's locks last. */
function ageLocks({ carryonHome }) {
  const folder = join(carryonHome, 'locks');
  for (const name of existsSync(folder) ? readdirSync(folder) : []) utimesSync(join(folder, name), 0, 0);
}

describe('kill -9', () => {
  it('in ingest', async () => {
    const world = new World();
    world.past(2, 20);
    await world.run(['ingest']);
    const acknowledged = eventsOf(await world.inspect());
    const reset = world.remember();
    world.past(8, 60);
    await world.run(['ingest']);
    const whole = await world.inspect();
    expect(Object.values(whole).flatMap(({ events }) => events)).toHaveLength(4 * (2 * 20 + 8 * 60));

    const killer = new Killer(world);
    for (const _ of ROUNDS) {
      await killer.kill(reset, () => world.start(['ingest']));
      const left = await world.inspect();
      expect(eventsOf(left)).toMatchObject(acknowledged);
      expectStartOf(left, whole);
      await world.run(['ingest']);
      expect(eventsOf(await world.inspect())).toEqual(eventsOf(whole));
    }
  });

  it('in a handoff', async () => {
    const world = new World();
    const session = new LiveSession(world);
    await session.start();
    for (const index of range(20))
      session.transcript.edit(world.write(`file${index}.ts`, `${world.dice.words(3000)}\nuse('${world.secret()}');\n`));
    await session.turn();
    const handOff = (next) => ['handoff', '--session', session.id, '--next', next];
    await world.run(handOff('The old step'));
    const status = world.git('status', '--short');

    const killer = new Killer(world, [world.carryonHome, world.env.TMPDIR]);
    for (const round of ROUNDS) {
      await killer.kill(
        () => world.json(handOff(`Step ${round}`)),
        () => world.start(handOff('The new step')),
      );
      const { handoff } = (await world.inspect())[session.id];
      expect([`Step ${round}`, 'The new step']).toContain(handoff.notes.next);
      expect(handoff.snapshot.patch.files).toHaveLength(20);
      expect([world.git('status', '--short'), existsSync(join(world.project, '.git/index.lock'))]).toEqual([
        status,
        false,
      ]);
    }
    world.git('clean', '-f');
    await world.run(['replay', session.id, '--apply', '--yes']);
    expect(world.git('status', '--short')).toBe(status);
  });

  it('of an engine that is writing to the vault and the store', async () => {
    const world = new World();
    const acknowledged = new Map();
    for (const _ of ROUNDS) {
      const session = new LiveSession(world);
      await session.start();
      await session.turn();
      setTimeout(() => session.engine.child.kill('SIGKILL'), world.dice.fraction() * 300);
      const work = async () => {
        for (let step = 1; ; step++) await (step % 20 ? session.reveal() : session.turn());
      };
      await expect(work()).rejects.toThrow(Gone);
      for (const entry of session.masked) acknowledged.set(...entry);

      expect((await world.inspect())[session.id].events.length).toBeGreaterThanOrEqual(session.events);
      const vault = world.vault();
      expect([...acknowledged].filter(([placeholder, secret]) => vault.get(placeholder) !== secret)).toEqual([]);
    }
  });

  it('while the store and the vault are first made', async () => {
    const world = new World();
    const reset = world.remember();
    world.past(1, 1);
    const killer = new Killer(world);
    for (const _ of HALF) {
      await killer.kill(reset, () => world.start(['ingest']));
      // First, so that it is carryon that meets what was left.
      await world.run(['ingest']);
      expect(Object.values(await world.inspect())).toMatchObject([{ events: { length: 4 } }]);
    }
  });

  it('in a migration', async () => {
    const world = new World();
    world.past(4, 20);
    await world.run(['ingest']);
    const whole = await world.inspect();
    const database = new Database(world.store);
    for (const name of database.prepare("select name from sqlite_schema where type = 'trigger'").pluck().all())
      database.exec(`drop trigger ${name}`);
    database.exec(`drop table sent; drop table servers; alter table sessions drop column records;
      delete from kysely_migration where name >= '002'; pragma user_version = 1`);
    database.close();

    const [reset, killer] = [world.remember(), new Killer(world)];
    for (const _ of HALF) {
      await killer.kill(reset, () => world.start(['sessions', '--all']));
      expect((await world.run(['sessions', '--all'])).sessions).toHaveLength(4);
      expect(await world.inspect()).toEqual(whole);
    }
  });

  it('in gc', async () => {
    const world = new World();
    for (const index of range(12)) {
      const old = world.converse(new Transcript(undefined, { cwd: world.project }).user('Feed the quagga'), 30);
      for (const record of old.records) record.timestamp = '2020-01-01T00:00:00.000Z';
      old.save(join(world.transcripts, `old${index}.jsonl`));
    }
    const recent = world.past(4, 30);
    await world.run(['ingest']);
    const whole = eventsOf(await world.inspect());
    const kept = Object.fromEntries(recent.map((id) => [id, whole[id]]));
    expect(filesHolding(world.carryonHome, 'quagga')).not.toEqual([]);

    const [reset, killer] = [world.remember(), new Killer(world)];
    for (const _ of ROUNDS) {
      await killer.kill(reset, () => world.start(['gc', '--older-than', '30d']));
      const left = eventsOf(await world.inspect());
      expect(whole).toMatchObject(left);
      expect(left).toMatchObject(kept);
      await world.run(['gc', '--older-than', '30d']);
      await world.run(['ingest']);
      expect(eventsOf(await world.inspect())).toEqual(kept);
      expect(filesHolding(world.carryonHome, 'quagga')).toEqual([]);
    }
  });

  it('in a recovery', async () => {
    const world = new World();
    world.past(6, 40);
    await world.run(['ingest']);
    const whole = eventsOf(await world.inspect());
    rmSync(world.transcripts, { recursive: true });
    overwritePage(world.store, pagesOf(world.store, 'terms_data')[0]);

    const [reset, killer] = [world.remember(), new Killer(world)];
    for (const _ of FEW) {
      await killer.kill(reset, () => world.startRecovery());
      ageLocks(world);
      await world.startRecovery().ended;
      expect(eventsOf(await world.inspect())).toEqual(whole);
    }
  });

  it('in a restore', async () => {
    const world = new World();
    const reset = world.remember();
    world.past(6, 40);
    await world.run(['ingest']);
    await world.run(['note', 'new', 'Feeding', '--body', 'Herring.']);
    const [whole, backup] = [await world.inspect(), join(world.root, 'backup')];
    await world.run(['backup', backup]);

    const killer = new Killer(world);
    for (const _ of FEW) {
      await killer.kill(reset, () => world.start(['restore', backup]));
      ageLocks(world);
      expect((await world.run(['restore', backup])).differing).toEqual([]);
      expect(await world.inspect()).toEqual(whole);
      expect((await world.run(['note', 'list'])).entries).toMatchObject([{ title: 'Feeding' }]);
    }
  });
});
