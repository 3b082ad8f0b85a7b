import { claudeHarness } from '@carryon/adapter-claude';
import { findHome } from '@carryon/engine';
import { drawStatusLine } from '@carryon/engine/text';
import { readWhole } from './input.ts';

export async function claudeStatusLine() {
  const line = await claudeHarness().statusLine?.(process.env);
  if (!line) throw new Error('No harness has a status line.');
  return line;
}

/** Prints the gauge for the figures on standard input, after what the user's own status line prints for them. */
export async function printStatusLine({ after, json }: { after?: string; json?: boolean }): Promise<void> {
  const { env } = process;
  const line = await claudeStatusLine();
  const input = String(await readWhole(process.stdin));
  // Printed first, so that nothing that goes wrong below takes the user's own line away.
  const theirs = after ? line.run(after, input) : '';
  if (!json) process.stdout.write(theirs);
  if (env.CARRYON_DISABLE === '1') return;

  const { sessionId, report } = line.read(input);
  const gauge = drawStatusLine(findHome(env), env, sessionId, report);
  if (json) process.stdout.write(`${JSON.stringify({ reading: gauge?.reading ?? null }, null, 2)}\n`);
  else process.stdout.write(gauge ? `${theirs ? '  ' : ''}${gauge.text}\n` : '\n');
}
