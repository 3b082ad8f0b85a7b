import { spawn } from 'node:child_process';
import { programToStart } from './programs.ts';

/** Its input closes when this process dies. The pause lets our orphaned children finish writing there. */
const SCRIPT = 'read _; rm -rf -- "$1"; sleep 1; rm -rf -- "$1"';

/**
 * Has a temporary folder removed if this process dies, even by `kill -9`, before it calls the function that is
 * returned. It is for copies of the user's files, which may hold secrets. Where there is no `sh` it does nothing.
 */
export function removeIfKilled(folder: string): () => void {
  const janitor = spawn(programToStart('sh'), ['-c', SCRIPT, 'carryon', folder], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    windowsHide: true,
  });
  janitor.on('error', () => {});
  return () => void janitor.kill();
}
