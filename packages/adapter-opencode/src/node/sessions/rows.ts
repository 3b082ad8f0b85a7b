/** opencode's sessions, messages and parts, which have the same fields in its database and in its older files. */

import { lax } from '@carryon/adapter-kit/node';
import * as z from 'zod';

const Fields = z.record(z.string(), z.unknown());
const Time = z.number().min(0).max(250e12);

export const SessionRow = z.object({
  id: z.string(),
  parentID: lax(z.string()),
  directory: lax(z.string()),
  permission: lax(z.array(z.object({ permission: z.string(), action: z.string() }))),
  /** Where `/undo` has gone back to. The next prompt deletes that message and all later ones. */
  revert: lax(z.object({ messageID: z.string() })),
});
export type SessionRow = z.infer<typeof SessionRow>;

export const MessageRow = z.object({
  id: z.string(),
  role: z.enum(['user', 'assistant']),
  time: z.object({ created: Time, completed: lax(Time) }),
  summary: z.unknown().optional(),
  modelID: lax(z.string()),
  path: lax(z.object({ cwd: z.string() })),
  tokens: lax(
    z.object({ input: z.number(), output: z.number(), cache: z.object({ read: z.number(), write: z.number() }) }),
  ),
  error: lax(z.object({ name: z.string(), data: lax(z.object({ message: lax(z.string()) })) })),
});
export type MessageRow = z.infer<typeof MessageRow>;

const Span = lax(z.object({ start: lax(Time), end: lax(Time) }));

export const PartRow = z.object({
  id: z.string(),
  type: z.string(),
  text: lax(z.string()),
  synthetic: lax(z.boolean()),
  ignored: lax(z.boolean()),
  metadata: lax(Fields),
  time: Span,
  auto: lax(z.boolean()),
  mime: lax(z.string()),
  command: lax(z.string()),
  prompt: lax(z.string()),
  tool: lax(z.string()),
  state: z
    .object({
      status: z.string(),
      input: lax(Fields),
      output: lax(z.string()),
      error: lax(z.string()),
      metadata: lax(Fields),
      time: Span,
    })
    .optional(),
});
export type PartRow = z.infer<typeof PartRow>;

/** One of the two ways in which opencode has kept its rows. Each row is parsed JSON, or undefined if it is no JSON. */
export interface Rows {
  session(id: string): unknown;
  /** In order. */
  messages(sessionId: string): unknown[];
  parts(sessionId: string, messageId: string): unknown[];
}

export function parsed(json: string | null): unknown {
  try {
    return JSON.parse(json ?? '');
  } catch {
    return undefined;
  }
}
