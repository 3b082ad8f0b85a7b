/** `carryon hook HARNESS`: passes one event to its session's engine. Only if that fails does it load any more code. */
import { isOwn, readRecord, recordPath } from './record.ts';
import { ask } from './wire.ts';

/** Masking more than this takes longer than starting an engine, and would hold up the session's other hooks. */
const MOST_FORWARDED_BYTES = 4_000_000;

/** What has come on standard input, up to its end or until that is too much to forward. */
function readInput(): Promise<{ pieces: Buffer[]; isWhole: boolean }> {
  return new Promise((resolve) => {
    const pieces: Buffer[] = [];
    let bytes = 0;
    const take = (piece: Buffer) => {
      pieces.push(piece);
      bytes += piece.length;
      if (bytes <= MOST_FORWARDED_BYTES) return;
      process.stdin.off('data', take).pause();
      resolve({ pieces, isWhole: false });
    };
    process.stdin.on('data', take).on('end', () => resolve({ pieces, isWhole: true }));
  });
}

async function runHook(harness: string): Promise<void> {
  const env = { ...process.env };
  const path = recordPath(harness, env);
  const record = readRecord(path);
  const { pieces = [], isWhole = false } = record?.listening ? await readInput() : {};
  if (record?.listening && isWhole && isOwn(record.listening)) {
    const input = Buffer.concat(pieces).toString();
    const answer = await ask(record.listening, { harness, input, env, parent: process.ppid });
    if (answer !== undefined) return void process.stdout.write(answer);
  }

  async function* wholeInput() {
    yield* pieces;
    if (!isWhole) yield* process.stdin;
  }
  const { main }: { main: typeof import('../main.ts') } = require('./launch.cjs');
  await main.answerAlone(harness, wholeInput(), { path, failed: isWhole ? record : undefined });
}

void runHook(process.argv[3] ?? '');
