import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, it, onTestFinished, vi } from 'vitest';
import { identifyProcess, isAlive } from '../src/system/processes.ts';

// What macOS does runs wherever there is a `ps`.
it.each([...new Set([process.platform, 'darwin'])])(
  'tells a running process from an ended one, as on %s',
  async (platform) => {
    const stub = vi.spyOn(process, 'platform', 'get').mockReturnValue(platform);
    onTestFinished(() => stub.mockRestore());
    const child = spawn(process.execPath, ['-e', 'process.stdin.resume()']);
    const { process: id, terminal } = identifyProcess(child.pid);
    expect(terminal).toContain(`:${process.pid}:`);
    expect([isAlive(id), isAlive({ ...id, started: 'another time' })]).toEqual([true, false]);
    child.stdin.end();
    await once(child, 'exit');
    expect([isAlive(id), isAlive({ ...id, host: 'elsewhere' })]).toEqual([false, true]);
  },
);

it('on macOS, takes a running process for alive when `ps` fails, now or when it was first seen', () => {
  const stub = vi.spyOn(process, 'platform', 'get').mockReturnValue('darwin');
  onTestFinished(() => {
    stub.mockRestore();
    vi.unstubAllEnvs();
  });
  const [{ PATH }, known] = [{ ...process.env }, identifyProcess(process.pid).process];
  vi.stubEnv('PATH', '/nowhere');
  const unknown = identifyProcess(process.pid).process;
  expect([unknown.started, isAlive(known), isAlive(unknown)]).toEqual(['', true, true]);
  vi.stubEnv('PATH', PATH);
  expect(isAlive(unknown)).toBe(true);
});
