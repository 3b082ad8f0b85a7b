import { accessSync, constants, mkdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CarryonError } from '@carryon/core';
import { lock } from 'proper-lockfile';

/** How long a lock outlives a process that was killed while it held it. */
const STALE_MS = 20_000;
const RETRIES = { retries: 400, minTimeout: 10, maxTimeout: 150, randomize: true };

/** Runs `work` while no other process runs under the same `path`. It waits up to a minute, and is not re-entrant. */
export async function exclusively<T>(path: string, work: () => T | Promise<T>): Promise<T> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // A holder keeps its lock's time current, so one from the future was left before the clock went back.
  const touchedAt = statSync(`${path}.lock`, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (touchedAt > Date.now() + STALE_MS) rmSync(`${path}.lock`, { recursive: true, force: true });
  // The library would go on trying for the whole minute.
  accessSync(dirname(path), constants.W_OK);
  // By default, a lock lost while the machine slept would end the process.
  const options = { realpath: false, stale: STALE_MS, retries: RETRIES, onCompromised() {} };
  const release = await lock(path, options).catch((cause: NodeJS.ErrnoException) => {
    if (cause.code !== 'ELOCKED') throw cause;
    throw new CarryonError('locked', `Another carryon process holds ${path}.lock.`, 'Try again later.', { cause });
  });
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}

/** Runs `work` while nothing else writes notes or plans for the user whose data is in `home`. */
export function withKnowledgeLock<T>(home: string, work: () => T): Promise<T> {
  return exclusively(join(home, 'locks', 'knowledge'), work);
}
