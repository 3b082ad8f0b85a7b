import { lax } from '@carryon/adapter-kit/node';
import type { Usage } from '@carryon/core';
import * as z from 'zod';

const text = lax(z.string());
const flag = lax(z.boolean());
const count = lax(z.number());

const Block = z.object({
  type: z.string(),
  text,
  id: text,
  name: text,
  input: z.unknown().optional(),
  tool_use_id: text,
  content: z.unknown().optional(),
  is_error: flag,
});
export type Block = z.infer<typeof Block>;

/** Content is a string or a list of blocks. One block that makes no sense does not cost the others. */
export const Content = z.union([
  z.array(Block.catch({ type: 'unreadable' })),
  z.string().transform((value): Block[] => [{ type: 'text', text: value }]),
]);

const Origin = lax(z.object({ kind: z.string() }));

const Tokens = z.object({
  input_tokens: count,
  cache_creation_input_tokens: count,
  cache_read_input_tokens: count,
  output_tokens: count,
});

/** What any record may say about its place in the session. */
const Envelope = z.object({
  uuid: text,
  parentUuid: lax(z.string().nullable()),
  logicalParentUuid: text,
  sessionId: text,
  timestamp: text,
  cwd: text,
  gitBranch: text,
  entrypoint: text,
  version: text,
  isSidechain: flag,
  agentId: text,
});

export const TranscriptRecord = z.discriminatedUnion('type', [
  Envelope.extend({
    type: z.literal('user'),
    message: z.object({ content: Content }),
    toolUseResult: z.unknown().optional(),
    origin: Origin,
    isMeta: flag,
    isCompactSummary: flag,
    planContent: text,
  }),
  Envelope.extend({
    type: z.literal('assistant'),
    message: z.object({
      id: text,
      model: text,
      content: Content,
      usage: lax(Tokens.extend({ iterations: lax(z.array(Tokens.extend({ type: text }))) })),
    }),
    isApiErrorMessage: flag,
  }),
  Envelope.extend({
    type: z.literal('system'),
    subtype: text,
    content: lax(Content),
    origin: Origin,
    compactMetadata: lax(z.object({ trigger: lax(z.enum(['manual', 'auto'])), preTokens: count })),
  }),
  Envelope.extend({
    type: z.literal('attachment'),
    attachment: z.object({ type: z.string(), prompt: lax(Content), commandMode: text, origin: Origin, isMeta: flag }),
  }),
]);
export type TranscriptRecord = z.infer<typeof TranscriptRecord>;
export type RecordOf<Type extends TranscriptRecord['type']> = Extract<TranscriptRecord, { type: Type }>;

export function usageOf({ model = 'unknown', usage }: RecordOf<'assistant'>['message']): Usage | undefined {
  if (!usage) return undefined;
  // The totals add up every pass that the server made. The context is what the model's own last pass was sent.
  const last = usage.iterations?.findLast(({ type = 'message' }) => /^(?:fallback_)?message$/.test(type)) ?? usage;
  const { input_tokens = 0, cache_creation_input_tokens = 0, cache_read_input_tokens = 0 } = last;
  return {
    model,
    contextTokens: input_tokens + cache_creation_input_tokens + cache_read_input_tokens,
    outputTokens: usage.output_tokens ?? 0,
  };
}

const CONVERSATION = new Set(['user', 'assistant', 'system', 'attachment']);

/** Types that are known to hold nothing of the conversation. Any other is counted, as a sign of a new format. */
const BOOKKEEPING = new Set(
  `agent-name agent-color agent-setting ai-title api-request api-request-blob api-request-route api-request-shape
   atis-latch attribution-snapshot bridge-session call-started content-replacement cost-state custom-title
   data-flow-records derived-from ended-by-model file-history-delta file-history-snapshot isolation-latch last-prompt
   memory-mode mode permission-mode pr-link progress queue-operation relocated summary tag tools-used
   worktree-state`.split(/\s+/),
);

export type Parsed = TranscriptRecord | 'bookkeeping' | 'unknown' | 'damaged';

export function parseLine(line: string): Parsed {
  // A writer that was killed leaves half a line, and the next one appends a whole record to it.
  const value = parseJson(line) ?? parseJson(line.slice(Math.max(0, line.lastIndexOf('{"parentUuid":'))));
  if (typeof value !== 'object' || value === null || !('type' in value) || typeof value.type !== 'string')
    return 'damaged';
  if (CONVERSATION.has(value.type)) return TranscriptRecord.safeParse(value).data ?? 'damaged';
  return BOOKKEEPING.has(value.type) ? 'bookkeeping' : 'unknown';
}

/** Whether a line is the client's own. Other tools' logs use the same types, but not its names for a record's place. */
export function isOwnLine(line: string): boolean {
  const parsed = parseLine(line);
  if (parsed === 'bookkeeping') return /"(?:sessionId|leafUuid|messageId)":/.test(line);
  return (
    typeof parsed !== 'string' &&
    (parsed.parentUuid !== undefined || Boolean(parsed.sessionId && (parsed.uuid || 'message' in parsed)))
  );
}

function parseJson(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
