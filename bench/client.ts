import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { Figure } from './figure.ts';

export const CLAUDE =
  process.env.CLAUDE_BIN ?? fileURLToPath(new URL('../e2e/clients/node_modules/.bin/claude', import.meta.url));

/** Runs `round-trips.ts` in a network namespace of its own, where nothing but loopback exists. */
export function benchClient(): Figure[] {
  if (process.platform !== 'linux' || !existsSync(CLAUDE)) {
    console.error('Left out: it needs Linux, and the client that `npm run test:clients` installs.');
    return [];
  }
  const script = [process.execPath, ...process.execArgv, fileURLToPath(new URL('./round-trips.ts', import.meta.url))];
  const args = [process.getuid?.() === 0 ? '-n' : '-rn', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...script];
  return JSON.parse(execFileSync('unshare', args, { encoding: 'utf8' }));
}
