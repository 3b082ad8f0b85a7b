import { claudeHarness } from '@carryon/adapter-claude';
import { CarryonError } from '@carryon/core';
import { findHome } from '@carryon/engine';
import { drawStatusLine, isDisabled } from '@carryon/engine/text';
import { readInput, writeOutput } from './stdio.ts';

/** The client sends a few kilobytes. */
const MOST_INPUT_BYTES = 4_000_000;

export async function claudeStatusLine() {
  const line = await claudeHarness().statusLine?.(process.env);
  if (!line) throw new Error('No harness has a status line.');
  return line;
}

/** Prints the gauge for the figures on standard input, after what the user's own status line prints for them. */
export async function printStatusLine({ after, json }: { after?: string; json?: boolean }): Promise<void> {
  const { env } = process;
  const line = await claudeStatusLine();
  const input = readStatusInput();
  // Printed first, so that nothing that goes wrong below takes the user's own line away.
  const theirs = after ? await line.run(after, input) : '';
  if (!json) writeOutput(theirs);
  if (isDisabled(env)) return;

  const { sessionId, report } = line.read(input);
  const gauge = await drawStatusLine(findHome(env), env, sessionId, report);
  if (json) writeOutput(`${JSON.stringify({ reading: gauge?.reading ?? null }, null, 2)}\n`);
  else writeOutput(gauge ? `${theirs ? '  ' : ''}${gauge.text}\n` : '\n');
}

function readStatusInput(): string {
  const { start, isWhole } = readInput(MOST_INPUT_BYTES);
  if (isWhole) return String(start);
  const cause = `The input is larger than ${MOST_INPUT_BYTES / 1e6} MB.`;
  throw new CarryonError('input-too-large', cause, 'Give it only what Claude Code sends a status line.');
}
