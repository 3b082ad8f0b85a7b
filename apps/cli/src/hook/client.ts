/**
 * `carryon hook HARNESS`: passes one event to its session's engine. Only if that fails does it load any more code. It
 * uses standard input and output as files, since making streams of them takes a tenth as long as starting Node.
 */
import { readSync, writeSync } from 'node:fs';
import { isOwn, readRecord, recordPath } from './record.ts';
import { ask } from './wire.ts';

/** Masking more than this takes longer than starting an engine, and would hold up the session's other hooks. */
const MOST_FORWARDED_BYTES = 4_000_000;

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

/** Standard input, up to its end or until that is too much to forward. */
function readInput(): { start: Buffer; isWhole: boolean } {
  const buffer = Buffer.allocUnsafe(MOST_FORWARDED_BYTES);
  for (let bytes = 0; bytes < buffer.length; ) {
    const more = patiently(() => readSync(0, buffer, bytes, buffer.length - bytes, null));
    if (more === 0) return { start: buffer.subarray(0, bytes), isWhole: true };
    bytes += more;
  }
  return { start: buffer, isWhole: false };
}

function printAndExit(text: string): never {
  const output = Buffer.from(text);
  for (let bytes = 0; bytes < output.length; ) bytes += patiently(() => writeSync(1, output, bytes));
  process.exit(0);
}

async function runHook(harness: string): Promise<void> {
  const env = { ...process.env };
  const path = recordPath(harness, env);
  const record = readRecord(path);
  const { start, isWhole = false } = record?.listening ? readInput() : {};
  if (record?.listening && isWhole && isOwn(record.listening)) {
    const answer = await ask(record.listening, { harness, input: String(start), env, parent: process.ppid });
    if (answer !== undefined) printAndExit(answer);
  }

  async function* wholeInput() {
    if (start) yield start;
    if (!isWhole) yield* process.stdin;
  }
  const { main }: { main: typeof import('../main.ts') } = require('./launch.cjs');
  await main.answerAlone(harness, wholeInput(), { path, failed: isWhole ? record : undefined });
}

void runHook(process.argv[3] ?? '');
