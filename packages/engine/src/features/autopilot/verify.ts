import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { programToStart } from '../../system/programs.ts';

/** Enough that masking sees whole whatever is later shown of its end. */
const KEPT_CHARACTERS = 200_000;

/** Runs the user's verify command in a shell. Undefined if it passes, and otherwise the end of its output, unmasked. */
export async function failureOf(
  command: string,
  cwd: string,
  minutes: number,
  cancel: AbortSignal,
): Promise<string | undefined> {
  // In a process group of its own, so that a test runner's children end with it.
  const detached = process.platform !== 'win32';
  const child = spawn(command, { cwd, shell: true, detached, windowsHide: true, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text) => {
      output = (output + text).slice(-KEPT_CHARACTERS);
    });
  }
  const end = () => {
    try {
      if (child.pid && detached) process.kill(-child.pid, 'SIGKILL');
      // Windows has no such groups, and finds the children only while their parent runs.
      else if (child.pid && child.exitCode === null)
        spawnSync(programToStart('taskkill'), ['/pid', String(child.pid), '/t', '/f'], { windowsHide: true });
    } catch {
      // It has left nothing running.
    }
  };
  const timer = setTimeout(() => {
    output += `\nIt was stopped after ${minutes} minutes.`;
    end();
  }, minutes * 60_000);
  cancel.addEventListener('abort', end);
  process.once('exit', end);
  try {
    // A server that it left running would keep its output open.
    const [status] = await once(child.once('exit', end), 'close');
    return status === 0 ? undefined : output.trim() || `It exited with status ${status}.`;
  } finally {
    clearTimeout(timer);
    process.off('exit', end);
  }
}
