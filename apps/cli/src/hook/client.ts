/** `carryon hook HARNESS`: passes one event to its session's engine. Only if that fails does it load any more code. */
import { readInput, writeOutput } from '../stdio.ts';
import { isOwn, readRecord, recordPath } from './record.ts';
import { ask } from './wire.ts';

/** Masking more than this takes longer than starting an engine, and would hold up the session's other hooks. */
const MOST_FORWARDED_BYTES = 4_000_000;

async function runHook(harness: string): Promise<void> {
  const env = { ...process.env };
  const path = recordPath(harness, env);
  const record = readRecord(path);
  const { start, isWhole = false } = record?.listening ? readInput(MOST_FORWARDED_BYTES) : {};
  if (record?.listening && isWhole && isOwn(record.listening)) {
    const answer = await ask(record.listening, { harness, input: String(start), env, parent: process.ppid });
    if (answer !== undefined) {
      writeOutput(answer);
      process.exit(0);
    }
  }

  async function* wholeInput() {
    if (start) yield start;
    if (!isWhole) yield* process.stdin;
  }
  const { main }: { main: typeof import('../main.ts') } = require('./launch.cjs');
  await main.answerAlone(harness, wholeInput(), { path, failed: isWhole ? record : undefined });
}

void runHook(process.argv[3] ?? '');
