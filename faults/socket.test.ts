import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { CLI } from '../test-support/scratch.ts';
import { madeUpPassword } from '../test-support/secrets.ts';
import { range, times } from './rig/dice.ts';
import { commandOf, engineProcesses, eventually, HookedSession, listeners } from './rig/hooks.ts';
import { World } from './rig/world.ts';

async function warm(world = new World(), env = {}) {
  const session = new HookedSession(world, env);
  return { world, session, engine: await session.start() };
}

const expectEngines = (world, ...engines) =>
  eventually(() => expect(engineProcesses(world).sort()).toEqual(engines.map(({ pid }) => pid).sort()));

/** The process that logged the last refusal, which a prompt with a secret brings about. */
async function answerer(world, session, env = {}) {
  expect(await session.hook('UserPromptSubmit', { prompt: `Use ${world.secret()}` }, env)).toContain('"block"');
  return (await world.run(['logs'], env)).entries.at(-1).pid;
}

/** A session whose turn's end waits for autopilot's verify command, which runs until there is a file `go`. */
async function verifying() {
  const world = new World();
  world.write('SPEC.md', 'Feed the otters.\n');
  world.initRepository().git('switch', '-c', 'work');
  const verify = 'echo $$ > ../verifier.new; mv ../verifier.new ../verifier; until [ -e ../go ]; do sleep 0.1; done';
  world.git('config', 'carryon.verify', verify);
  const { session, engine } = await warm(world);
  await session.hook('UserPromptSubmit', { prompt: '/carryon:autopilot SPEC.md' });
  world.write('.autopilot/DONE.md', 'Fed.\n');
  const stop = session.begin('Stop');
  await eventually(() => statSync(join(world.root, 'verifier')));
  return { world, session, engine, stop };
}

describe.skipIf(process.platform !== 'linux')("the hooks' engine", () => {
  it("answers a session's hooks where only the user can reach it, and holds no folder of the project", async () => {
    const { world, session, engine } = await warm();
    expect(await answerer(world, session, { PWD: '/', CLAUDE_EFFORT: 'high' })).toBe(engine.pid);
    expect(statSync(dirname(engine.address)).mode & 0o777).toBe(0o700);
    expect(readlinkSync(`/proc/${engine.pid}/cwd`)).toBe('/');

    await session.turn();
    await session.end();
    await expectEngines(world);
    expect([listeners(world), existsSync(dirname(engine.address))]).toEqual([[], false]);
    expect((await world.inspect())[session.id]).toMatchObject({ events: { length: 4 }, handoff: { position: 4 } });
  });

  it('is started once by 16 hooks at once, and then answers 16 at once', async () => {
    const world = new World();
    const session = new HookedSession(world);
    const secrets = range(32).map(() => world.secret());
    const placeholders = await Promise.all(secrets.slice(0, 16).map((secret) => session.reveal(secret)));
    expect(engineProcesses(world)).toHaveLength(1);
    const engine = await session.newEngine();
    placeholders.push(...(await Promise.all(secrets.slice(16).map((secret) => session.reveal(secret)))));
    await expectEngines(world, engine);
    const vault = world.vault();
    expect(placeholders.map((placeholder) => vault.get(placeholder))).toEqual(secrets);
  });

  it('is replaced when it has been killed and has left its socket', async () => {
    const { world, session, engine } = await warm();
    process.kill(engine.pid, 'SIGKILL');
    await expectEngines(world);
    expect(statSync(engine.address).isSocket()).toBe(true);
    await session.reveal();
    const next = await session.newEngine(engine);
    expect([await answerer(world, session), existsSync(engine.address)]).toEqual([next.pid, false]);
  });

  it('loses nothing when it is killed at any moment of a turn', async () => {
    const world = new World();
    const session = new HookedSession(world);
    let engine = await session.start();
    const rounds = times(2, 30);
    for (const _ of rounds) {
      const { pid } = engine;
      let isKilled = false;
      setTimeout(() => (isKilled = process.kill(pid, 'SIGKILL')), world.dice.fraction() * 1000);
      while (!isKilled) await session.reveal().then(() => session.turn());
      await expect.poll(() => engineProcesses(world), { timeout: 30_000 }).not.toContain(pid);
      await session.reveal();
      engine = await session.newEngine(engine);
    }
    expect((await world.inspect())[session.id].events).toHaveLength(session.transcript.records.length);
  });

  it('is killed when it hangs, and the hook masks all the same', async () => {
    const { world, session, engine } = await warm();
    process.kill(engine.pid, 'SIGSTOP');
    await session.reveal();
    await expectEngines(world, await session.newEngine(engine));
  });

  it('is not spoken to in a folder that others can enter', async () => {
    const { world, session, engine } = await warm();
    chmodSync(dirname(engine.address), 0o777);
    onTestFinished(() => rmSync(dirname(engine.address), { recursive: true, force: true }));
    expect(await answerer(world, session)).not.toBe(engine.pid);
  });

  it("works from a home and a temporary folder that are too long for a socket's name", async () => {
    const world = new World();
    const long = join(world.root, 'long'.repeat(40));
    mkdirSync(long);
    Object.assign(world.env, { CARRYON_HOME: long, TMPDIR: long });
    Object.assign(world, { carryonHome: long });
    const { session, engine } = await warm(world);
    expect(await answerer(world, session)).toBe(engine.pid);
  });

  it('keeps its record in the usual data folder when no home is named', async () => {
    const world = new World();
    delete world.env.CARRYON_HOME;
    Object.assign(world, { carryonHome: (await world.run(['uninstall'])).dataDir });
    const { session, engine } = await warm(world);
    expect(await answerer(world, session)).toBe(engine.pid);
  });

  it('leaves an input of several megabytes to the hook, and stays', async () => {
    const { world, session, engine } = await warm();
    await session.reveal(`${'some words '.repeat(500_000)}${world.secret()}`);
    expect(await answerer(world, session)).toBe(engine.pid);
  });

  describe('does not hide a change', () => {
    it('of the environment', async () => {
      const { world, session, engine } = await warm();
      const password = madeUpPassword();
      await expect(session.reveal(password)).rejects.toThrow('not masked');
      await session.reveal(password, { SHOP_PASSWORD: password });
      await expectEngines(world, engine, await session.newEngine(engine));
    });

    it('of the config', async () => {
      const { world, session, engine } = await warm();
      await session.turn();
      await world.start(['config', 'set', 'memory.exclude', JSON.stringify([world.project])]).ended;
      await session.turn();
      await expectEngines(world, await session.newEngine(engine));
      expect((await world.inspect())[session.id].events).toHaveLength(4);
    });

    it('of a secret file deep in the project', async () => {
      const { world, session } = await warm();
      await session.reveal();
      const password = madeUpPassword();
      world.write('services/billing/.env', `DB_PASSWORD=${password}\n`);
      await session.reveal(password);
    });

    it('of carryon itself', async () => {
      const world = new World();
      const install = (part) => cpSync(join(CLI, '../..', part), join(world.root, part), { recursive: true });
      for (const part of ['bin', 'dist']) install(part);
      symlinkSync(join(CLI, '../../../../node_modules'), join(world.root, 'dist/node_modules'));
      world.program = join(world.root, 'bin/carryon.js');
      const { session, engine } = await warm(world);
      install('dist');
      expect(await answerer(world, session)).not.toBe(engine.pid);
      await expectEngines(world, await session.newEngine(engine));
    });
  });

  describe('ends', () => {
    it('when it is idle', async () => {
      const world = new World();
      await new HookedSession(world, { CARRYON_HOOK_IDLE_SECONDS: '1' }).reveal();
      await expectEngines(world);
      // The folder shows that one was started, and its lack of records that it ended in good order.
      expect(readdirSync(join(world.carryonHome, 'engines'))).toEqual([]);
    });

    it('with a harness that is killed, even if its parent never asks after it', async () => {
      const parent = spawn('sh', ['-c', 'sleep 600 & echo $!; exec sleep 600']);
      onTestFinished(() => void parent.kill());
      const harness = Number(await once(parent.stdout, 'data'));
      const { world } = await warm(new World(), { CLAUDE_PID: String(harness) });
      process.kill(harness, 'SIGKILL');
      await expectEngines(world);
    });

    it('with a session whose last hook has another environment', async () => {
      const { world, session } = await warm();
      await session.hook('SessionEnd', { reason: 'exit' }, { IS_EXITING: '1' });
      await expectEngines(world);
    });

    it('with the last of the sessions that share it', async () => {
      const { world, session, engine } = await warm();
      const other = new HookedSession(world);
      await other.reveal();
      await session.end('clear');
      expect(await answerer(world, other)).toBe(engine.pid);
      await other.end();
      await expectEngines(world);
    });

    it('at an uninstall', async () => {
      const world = new World();
      await world.run(['install', 'claude', '--no-mod', '--yes']);
      await warm(world);
      await world.run(['uninstall', '--yes']);
      await expectEngines(world);
    });
  });

  it("is not started by a session's end, or when carryon is turned off", async () => {
    const world = new World();
    await new HookedSession(world).end();
    await new HookedSession(world, { CARRYON_DISABLE: '1' }).turn();
    expect(engineProcesses(world)).toEqual([]);
  });

  describe('while autopilot waits for its verify command', () => {
    it('is killed, and the hook finishes the turn', async () => {
      const { world, engine, stop } = await verifying();
      process.kill(engine.pid, 'SIGKILL');
      world.write('../go', '');
      expect((await stop.ended).stdout).toContain('Autopilot has ended');
    });

    it('stops that command, and decides nothing, when the harness kills the hook', async () => {
      const { world, session, stop } = await verifying();
      const verifier = Number(readFileSync(join(world.root, 'verifier'), 'utf8'));
      stop.child.kill('SIGKILL');
      await expectEngines(world);
      await eventually(() => expect(commandOf(verifier)).toBe(''));
      world.write('../go', '');
      expect(await session.hook('Stop')).toContain('Autopilot has ended');
    });
  });
});
