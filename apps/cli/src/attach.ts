import { text } from 'node:stream/consumers';
import { answerHook } from '@carryon/adapter-claude/node';
import type { Hello } from '@carryon/core';
import { type Background, backgroundThread, Dispatcher, findHome, isDisabled, Shields, serve } from '@carryon/engine';

/** How long an engine may go on finishing a write after its harness has gone. */
const LINGER_MS = 10_000;

function connector(background: Background) {
  if (isDisabled(process.env)) return () => ({ dispatch: async () => [] });
  const shields = new Shields(findHome(process.env), process.env);
  return (hello: Hello) => new Dispatcher(hello, { background, shields });
}

/** `carryon serve`: one warm engine for one harness process, for as long as that keeps its input open. */
export async function runServer(): Promise<void> {
  process.stdin.once('close', () => setTimeout(() => process.exit(1), LINGER_MS));
  await serve(process.stdin, process.stdout, connector(backgroundThread(new URL('./worker.js', import.meta.url))));
  process.stdout.write('', () => process.exit(0));
}

/** `carryon hook claude`: one event, in a process of its own. */
export async function runHook(): Promise<void> {
  const background: Background = async (host, event) => (await import('./background.ts')).background(host, event);
  process.stdout.write(await answerHook(await text(process.stdin), process.env, connector(background)));
}
