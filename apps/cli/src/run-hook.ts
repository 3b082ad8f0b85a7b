import { answerHook } from '@carryon/adapter-claude/node';
import { CarryonError, describeError } from '@carryon/core';
import { type Background, readWhole } from '@carryon/engine/internal';
import { connector } from './attach.ts';

/** `carryon hook claude`: one event, in a process of its own. */
export async function runHook(): Promise<void> {
  const background: Background = async (host, event) => (await import('./background.ts')).background(host, event);
  try {
    process.stdout.write(await answerHook(String(await readWhole(process.stdin)), process.env, connector(background)));
  } catch (error) {
    if (!CarryonError.is(error)) throw error;
    process.stderr.write(`carryon: ${describeError(error)}\n`);
    process.exitCode = 1;
  }
}
