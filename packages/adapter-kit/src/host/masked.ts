import { type HostEvent, rewritten } from '@carryon/core/client';
import type { Decide } from './engine.ts';

/** The call that gave a text, if no hook saw that. */
export type Origin = Extract<HostEvent, { type: 'content' }>['from'];

/** A value as the model may see it. `source` says what it is, such as `system prompt`. */
export async function masked<T>(decide: Decide, value: T, source: string, from?: Origin): Promise<T> {
  return rewritten(value, await decide({ type: 'content', source, value, from }));
}
