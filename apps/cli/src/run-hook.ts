import { answerHook, answerUnreadHook } from '@carryon/adapter-claude/internal';
import { CarryonError, describeError } from '@carryon/core';
import { type Background, readWhole } from '@carryon/engine/internal';
import { connector } from './attach.ts';

/** Enough to name the event and the tool. */
const START_BYTES = 16_000;

/** `carryon hook claude`: one event, in a process of its own. */
export async function runHook(): Promise<void> {
  const background: Background = async (host, event) => (await import('./background.ts')).background(host, event);
  let start = '';
  process.stdin.once('data', (piece) => {
    start = piece.toString('utf8', 0, START_BYTES);
  });
  try {
    process.stdout.write(await answerHook(String(await readWhole(process.stdin)), process.env, connector(background)));
  } catch (error) {
    if (!CarryonError.is(error)) throw error;
    if (error.code === 'input-too-large') process.stdout.write(answerUnreadHook(start, error.message));
    process.stderr.write(`carryon: ${describeError(error)}\n`);
    process.exitCode = 1;
  }
}
