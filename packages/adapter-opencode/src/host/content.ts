import type { Decide } from '@carryon/adapter-kit/host';
import { type HostEvent, rewritten } from '@carryon/core/client';

/** The call that gave a text, if no hook saw that. */
export type Origin = Extract<HostEvent, { type: 'content' }>['from'];

export async function masked<T>(decide: Decide, value: T, source: string, from?: Origin): Promise<T> {
  return rewritten(value, await decide({ type: 'content', source, value, from }));
}
