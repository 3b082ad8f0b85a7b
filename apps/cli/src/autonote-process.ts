import { spawn } from 'node:child_process';
import { isAutonoteDue, type Services } from '@carryon/engine';
import { CARRYON } from './harnesses.ts';

/** Leaves autonote's work to a process of its own, which outlives the harness and ends when its queue is empty. */
export async function detachAutonote(services: Services): Promise<void> {
  if (!(await isAutonoteDue(services))) return;
  const [program = process.execPath, ...args] = CARRYON;
  const { dataDir: cwd } = services.shields.home;
  spawn(program, [...args, 'autonote', 'run', '--due'], { cwd, detached: true, stdio: 'ignore', windowsHide: true })
    // The queue stays as it is, and the next start tries again.
    .on('error', () => {})
    .unref();
}
