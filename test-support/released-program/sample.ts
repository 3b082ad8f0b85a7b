import { randomBytes } from 'node:crypto';
import type { Event } from '@carryon/core';

export const token = `ghp_${randomBytes(18).toString('hex')}`;
export const TASK = 'Add rate limiting to the gateway, and leave billing alone';

const at = new Date().toISOString();
const usage = { model: 'm', contextTokens: 120_000, outputTokens: 9 };

export const events: Event[] = [
  { id: 'e1', at, kind: 'prompt', text: TASK },
  { id: 'e2', at, kind: 'call', tool: 'write', action: { type: 'edit', paths: ['limiter.ts'] } },
  { id: 'e3', at, kind: 'result', call: 'e2', outcome: 'ok', text: `Wrote ${token}` },
  { id: 'e4', at, kind: 'reply', text: 'The limiter is a leaky bucket.', usage },
];

export async function all<T>(items: AsyncIterable<T>): Promise<T[]> {
  const taken: T[] = [];
  for await (const item of items) taken.push(item);
  return taken;
}
