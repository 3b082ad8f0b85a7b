/** All that the hooks' transport knows of harnesses and of the engine. */
import { answerHook, answerUnreadHook } from '@carryon/adapter-claude/internal';
import type { Effect, Hello, HostEvent } from '@carryon/core';
import { backgroundThread } from '@carryon/engine';
import { connector } from '../attach.ts';

export type Connect = (hello: Hello) => { dispatch(event: HostEvent): Promise<Effect[]> };

export interface Hooks {
  /** From a hook's input to what it should print. */
  answer(input: string, env: NodeJS.ProcessEnv, connect: Connect): Promise<string>;
  /** The same for an input that is too large, from its first bytes. */
  answerUnread(start: string, cause: string): string;
}

/** Undefined for a harness that has no command hooks. */
export async function hooksOf(harness: string): Promise<Hooks | undefined> {
  return harness === 'claude' ? { answer: answerHook, answerUnread: answerUnreadHook } : undefined;
}

/** For a process that ends with its one event. */
export function connectForOneHook(): Connect {
  return connector(async (host, event) => (await import('../background.ts')).background(host, event));
}

/** For a process that answers one hook after another. */
export function connectForManyHooks(): Connect {
  return connector(backgroundThread(new URL('./launch.cjs', import.meta.url)), { outlivesHooks: true });
}
