import { renameSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { World } from './world.ts';

const NODE_OPTIONS = `--require ${JSON.stringify(fileURLToPath(new URL('illusions.cjs', import.meta.url)))}`;

/** From now on, the system tells carryon that its folder is on NFS. */
export function pretendNetwork(world: World): void {
  Object.assign(world.env, { NODE_OPTIONS, FAULT_NETWORK: '1' });
}

/** Returns a function that sets the clock of the processes that start from now on, in hours from the true time. */
export function pretendClock(world: World): (hours: number) => void {
  const file = world.write('../clock', '0');
  Object.assign(world.env, { NODE_OPTIONS, FAULT_CLOCK: file });
  return (hours) => renameSync(world.write('../clock.new', String(hours * 3_600_000)), file);
}
