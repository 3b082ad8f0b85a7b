import { serve } from '@carryon/engine';
import { carryonForSessions } from './carryon.ts';
import { shrinkWhenIdle } from './idle-memory.ts';

/** How long an engine may go on finishing a write after its harness has gone. */
const LINGER_MS = 10_000;

/** `carryon serve`: one warm engine for one harness process, for as long as that keeps its input open. */
export async function runServer(): Promise<void> {
  process.stdin.once('close', () => setTimeout(() => process.exit(1), LINGER_MS));
  shrinkWhenIdle();
  await serve(process.stdin, process.stdout, carryonForSessions().connect);
  process.stdout.write('', () => process.exit(0));
}
