import { lax } from '@carryon/adapter-kit/node';
import * as z from 'zod';

const text = lax(z.string());
const flag = lax(z.boolean());
const count = lax(z.number());
const anything = z.unknown().optional();

const Block = z.object({ type: z.string(), text, id: text, name: text, arguments: anything });
const Content = z
  .union([z.string().transform((whole) => [{ type: 'text', text: whole }]), z.array(z.unknown())])
  .catch([])
  .transform((blocks) => blocks.flatMap((block) => Block.safeParse(block).data ?? []));
export type Content = z.infer<typeof Content>;

/** The fields of every role. Which of them a message has depends on its role. */
const Message = z.object({
  role: z.string(),
  content: Content,
  attribution: text,
  steering: flag,
  model: text,
  usage: lax(z.object({ input: count, output: count, cacheRead: count, cacheWrite: count })),
  stopReason: text,
  errorMessage: text,
  toolCallId: text,
  toolName: text,
  isError: flag,
  details: anything,
  customType: text,
  command: text,
  code: text,
  output: text,
  exitCode: count,
  cancelled: flag,
  excludeFromContext: flag,
});
export type Message = z.infer<typeof Message>;

/** Any line of a session. pi's first format has no `id` or `parentId`: each entry follows the one before. */
const Entry = z.object({
  type: z.string(),
  id: text,
  parentId: lax(z.string().nullable()),
  timestamp: text,
  cwd: text,
  message: lax(Message),
  summary: text,
  tokensBefore: count,
  customType: text,
  content: anything,
  details: anything,
  data: anything,
});
export type Entry = z.infer<typeof Entry>;

const TYPES = new Set(
  `title session message custom_message custom compaction branch_summary reset_boundary model_change model_usage
   thinking_level_change service_tier_change label title_change session_info ttsr_injection session_init mode_change
   credential_pin`.split(/\s+/),
);

/** An entry of an unknown type is still parsed, since others may name it as their parent. */
export const isKnown = ({ type }: Entry) => TYPES.has(type);

/** Undefined if the line is damaged. */
export function parseEntry(line: string): Entry | undefined {
  try {
    const entry = Entry.parse(JSON.parse(line));
    return entry.type === 'message' && !entry.message ? undefined : entry;
  } catch {
    return undefined;
  }
}

/** An extension's message is an entry of its own in later formats, and a role in earlier ones. */
export function messageOf(entry: Entry): Message | undefined {
  if (entry.type !== 'custom_message') return entry.type === 'message' ? entry.message : undefined;
  const { customType, content, details } = entry;
  return Message.parse({ role: 'custom', customType, content, details });
}
