/** Standard input and output as files, since making streams of them takes a tenth as long as starting Node. */
import { readSync, writeSync } from 'node:fs';

/** A harness may give a hook pipes that do not block. */
function patiently(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      // Windows' way to end a pipe.
      if (code === 'EOF') return 0;
      if (code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

/** Standard input, up to its end or to `mostBytes`. */
export function readInput(mostBytes: number): { start: Buffer; isWhole: boolean } {
  const buffer = Buffer.allocUnsafe(mostBytes);
  for (let bytes = 0; bytes < buffer.length; ) {
    const more = patiently(() => readSync(0, buffer, bytes, buffer.length - bytes, null));
    if (more === 0) return { start: buffer.subarray(0, bytes), isWhole: true };
    bytes += more;
  }
  return { start: buffer, isWhole: false };
}

export function writeOutput(text: string): void {
  const output = Buffer.from(text);
  for (let bytes = 0; bytes < output.length; ) bytes += patiently(() => writeSync(1, output, bytes));
}
