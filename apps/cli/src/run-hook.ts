import { text } from 'node:stream/consumers';
import { answerHook } from '@carryon/adapter-claude/node';
import type { Background } from '@carryon/engine';
import { connector } from './attach.ts';

/** `carryon hook claude`: one event, in a process of its own. */
export async function runHook(): Promise<void> {
  const background: Background = async (host, event) => (await import('./background.ts')).background(host, event);
  process.stdout.write(await answerHook(await text(process.stdin), process.env, connector(background)));
}
