import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Transport } from '@carryon/core/client';

/** Runs the `carryon serve` on the PATH. The engine ends when its input closes, so at the latest with this process. */
export const transport: Transport<{ input: Writable; output: AsyncIterator<string> }> = {
  async open() {
    const child = spawn('carryon', ['serve'], { stdio: ['pipe', 'pipe', 'ignore'] });
    await once(child, 'spawn');
    // The read that follows a failed write says what happened.
    child.stdin.on('error', () => {});
    return { input: child.stdin, output: child.stdout.setEncoding('utf8')[Symbol.asyncIterator]() };
  },
  send: async ({ input }, text) => void input.write(text),
  read: async ({ output }) => (await output.next()).value,
  close: async ({ input }) => void input.end(),
  sleep: (ms, signal) => sleep(ms, undefined, { signal }),
};
