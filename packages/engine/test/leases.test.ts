import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { uptime } from 'node:os';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { Scratch, scratchFolder } from '../../../test-support/scratch.ts';
import { findHome } from '../src/index.ts';
import { Leases } from '../src/system/leases.ts';
import * as processes from '../src/system/processes.ts';
import { World } from './world.ts';

const MINUTE = 60_000;

/** As in another container, whose processes cannot be seen from this one. */
const hideProcesses = () => vi.spyOn(processes, 'processTable').mockReturnValue('');
afterEach(() => void vi.restoreAllMocks().useRealTimers());

describe('a session under another host name', () => {
  async function crashed() {
    const world = await World.create();
    const old = await world.launch();
    await old.turn('Rename the invoices table');
    await old.kill();
    const { store } = world.services.archive;
    const id = { ...old.host.process, host: 'old-container' };
    await store.putRun({ ...(await store.run(old.id)), process: id });
    const batonAfter = async (minutes) => {
      world.clockOffsetMs = minutes * MINUTE;
      return (await world.launch()).baton;
    };
    return { old, batonAfter, lease: (stays) => new Leases(findHome(world.env)).take(id, { stays }) };
  }

  it('is recovered once its lease has run out', async () => {
    const { lease, batonAfter } = await crashed();
    hideProcesses();
    lease(true);
    expect(await batonAfter(0)).toBeUndefined();
    expect(await batonAfter(1)).toContain('Rename the invoices table');
  });

  it.runIf(process.platform === 'linux')('is recovered at once if only the name has changed', async () => {
    const { lease, batonAfter } = await crashed();
    lease(false);
    expect(await batonAfter(0)).toContain('Rename the invoices table');
  });

  it('with no lease, is recovered once its transcript has lain still', async () => {
    const { batonAfter } = await crashed();
    expect(await batonAfter(29)).toBeUndefined();
    expect(await batonAfter(31)).toContain('Rename the invoices table');
  });

  it('is left alone if neither its lease nor its transcript is here', async () => {
    const { old, batonAfter } = await crashed();
    rmSync(old.session.transcript);
    expect(await batonAfter(600)).toBeUndefined();
  });
});

it('an engine that stays keeps a short lease going', () => {
  vi.useFakeTimers();
  hideProcesses();
  const [leases, id] = [new Leases(findHome(new Scratch().env)), { host: 'other-container', pid: 7, started: 'then' }];
  leases.take(id, { stays: true });
  vi.advanceTimersByTime(60 * MINUTE);
  expect([leases.isAlive(id), leases.isAlive(id, Date.now() + MINUTE)]).toEqual([true, false]);
});

it.runIf(process.platform === 'linux')('a process outlives the name of its host', async () => {
  const [leases, child] = [new Leases(findHome(new Scratch().env)), spawn('sleep', ['60'])];
  const id = { ...processes.identifyProcess(child.pid).process, host: 'old' };
  leases.take(id, { stays: false });
  expect(leases.isAlive(id, Date.now() + 600 * MINUTE)).toBe(true);
  child.kill();
  await once(child, 'exit');
  expect(leases.isAlive(id)).toBe(false);
});

it.runIf(process.platform === 'linux')('a command in a sandbox takes no session that it cannot see for dead', () => {
  const leases = new Leases(findHome(new Scratch().env));
  const run = { process: { ...processes.identifyProcess(process.pid).process, started: 'unseen' } };
  leases.take(run.process, { stays: false });
  const [boot] = processes.processTable().split(':');
  const seenFrom = (table) => {
    vi.spyOn(processes, 'processTable').mockReturnValue(table);
    return [leases.isLive(run), leases.isRenewedUnseen(run.process)];
  };
  expect(seenFrom(processes.processTable())).toEqual([false, false]);
  expect(seenFrom(`${boot}:pid:[1]`)).toEqual([true, true]);
  expect(seenFrom('a-later-boot:pid:[1]')).toEqual([false, false]);
});

it("on Windows, sees that a running process has only been given an ended one's id", () => {
  vi.useFakeTimers();
  vi.spyOn(process, 'platform', 'get').mockReturnValue('win32');
  const [leases, id] = [
    new Leases(findHome({ CARRYON_HOME: scratchFolder() })),
    processes.identifyProcess(process.pid).process,
  ];
  const afterRestart = Date.now() + uptime() * 1000 + MINUTE;
  expect(leases.isAlive(id, afterRestart)).toBe(true);
  leases.take(id, { stays: false });
  expect([leases.isAlive(id), leases.isAlive(id, afterRestart)]).toEqual([true, false]);
  leases.take(id, { stays: true });
  expect([leases.isAlive(id), leases.isAlive(id, Date.now() + MINUTE)]).toEqual([true, false]);
});
