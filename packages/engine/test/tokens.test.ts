import { expect, it, vi } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { addSession, openArchive } from '../../memory/test/support.ts';
import { AutopilotRuns } from '../src/features/autopilot/runs.ts';
import { countTokens } from '../src/features/autopilot/tokens.ts';
import { findHome } from '../src/index.ts';
import { identifyHost } from '../src/system/processes.ts';
import { attached } from './attached.ts';

it("counts a run's tokens at each turn's end from that turn's events alone", async () => {
  const scratch = new Scratch();
  scratch.write('SPEC.md', 'Build it.');
  scratch.initRepository().git('switch', '-c', 'night');
  await attached(scratch)('command', { name: 'autopilot', args: 'SPEC.md' });
  const [archive, home, host] = [await openArchive(), findHome(scratch.env), identifyHost({ pid: process.pid })];
  const runs = new AutopilotRuns(home);
  const usage = { model: 'm', contextTokens: 100, outputTokens: 1 };
  const events = vi.spyOn(archive.store, 'events');
  async function turn(ids, at = new Date().toISOString()) {
    await addSession(
      archive,
      's',
      [...ids].map((id) => ({ id, at, kind: 'reply', text: 'Done.', usage })),
    );
    events.mockClear();
    await countTokens({ session: { id: 's' } }, { services: { archive, shields: { home } }, host });
    const read = (await Promise.all(events.mock.results.map(({ value }) => value))).flat();
    return [runs.current(runs.of(host.process)).progress.tokens, read.map(({ id }) => id).join('')];
  }
  expect(await turn('ab', '2020-01-01T00:00:00.000Z')).toEqual([0, 'ab']);
  expect(await turn('cd')).toEqual([202, 'bcd']);
  expect(await turn('e')).toEqual([303, 'de']);
});
