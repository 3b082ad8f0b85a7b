/** The records of a session, in its log or in the older document. */
import * as z from 'zod';
import { textsIn } from '../tools.ts';

export const Header = z.object({ sessionId: z.string().min(1), projectHash: z.string(), kind: z.string().optional() });
export type Header = z.infer<typeof Header>;

const Time = z
  .string()
  .pipe(z.coerce.date())
  .transform((date) => date.toISOString())
  .optional()
  .catch(undefined);

const ToolCall = z.object({
  id: z.string(),
  name: z.string(),
  args: z.unknown().optional(),
  status: z.string().optional(),
  timestamp: Time,
  result: z.unknown().optional(),
  resultDisplay: z.unknown().optional(),
});
export type ToolCall = z.infer<typeof ToolCall>;

export const Message = z.object({
  id: z.string(),
  type: z.string(),
  timestamp: Time,
  content: z.unknown().optional(),
  displayContent: z.unknown().optional(),
  /** Only what the model has just said has one. Copies, and replies that Gemini CLI makes up, have none. */
  model: z.string().optional(),
  tokens: z.object({ input: z.number(), output: z.number() }).nullish().catch(undefined),
  toolCalls: z.array(ToolCall).optional(),
});
export type Message = z.infer<typeof Message>;

/** Undefined unless it is a JSON object. */
export function parseRecord(line: string): object | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return typeof value === 'object' && value !== null && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export const messageIn = (line: string) => Message.safeParse(parseRecord(line)).data;

/** The summary with which a compression begins. The model may think aloud before it. */
export function isSnapshot({ type, content }: Message): boolean {
  if (type !== 'user') return false;
  const [text = ''] = textsIn(content);
  return /^\s*(?:```\w*\s*)?<(?:state_snapshot|scratchpad)>/.test(text) || /<\/state_snapshot>[\s`]*$/.test(text);
}
