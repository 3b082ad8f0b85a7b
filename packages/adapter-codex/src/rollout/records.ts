import { field, member } from '@carryon/adapter-kit';
import { lax } from '@carryon/adapter-kit/node';
import * as z from 'zod';

/** One line of a rollout, in the envelope that all but the oldest have. */
export interface RolloutRecord {
  type: string;
  payload: unknown;
  timestamp?: string;
  ordinal?: number;
  /** It had no envelope, so no event repeats it. */
  isBare?: boolean;
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const BARE_ITEM = /^(?:message|reasoning|\w+_call(?:_output)?)$/;

/** Undefined if the line is damaged. */
export function parseRecord(line: string): RolloutRecord | undefined {
  const value = parseJson(line.replace(/^\uFEFF/, ''));
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return undefined;
  const [type = '', timestamp] = [field(value, 'type'), field(value, 'timestamp')];
  const ordinal = member(value, 'ordinal');
  if ('payload' in value)
    return { type, timestamp, payload: value.payload, ordinal: typeof ordinal === 'number' ? ordinal : undefined };
  if (BARE_ITEM.test(type)) return { type: 'response_item', payload: value, isBare: true };
  const isHeader = !type && timestamp && 'id' in value && ('instructions' in value || 'git' in value);
  return { type: isHeader ? 'session_meta' : (field(value, 'record_type') ?? type), timestamp, payload: value };
}

const text = lax(z.string());

const SessionMeta = z.object({
  id: z.string().min(1),
  session_id: text,
  parent_thread_id: text,
  cwd: text,
  originator: text,
  source: z.unknown().optional(),
  git: lax(z.object({ branch: text })),
  subagent_history_start_ordinal: lax(z.number()),
  history_base: lax(z.object({ thread_id: z.string(), end_ordinal_exclusive: z.number() })),
});

/** What a rollout's first record says of its thread. */
export type Thread = NonNullable<ReturnType<typeof threadIn>>;

export function threadIn(record: RolloutRecord | undefined) {
  const meta = record?.type === 'session_meta' ? SessionMeta.safeParse(record.payload).data : undefined;
  if (!meta) return undefined;
  const { id, cwd, originator, source } = meta;
  const subagent = member(source, 'subagent');
  const spawner = field(member(subagent, 'thread_spawn'), 'parent_thread_id');
  const root = meta.session_id === id ? undefined : meta.session_id;
  return {
    id,
    cwd,
    originator,
    branch: meta.git?.branch,
    isHeadless: source === 'exec' || source === 'mcp' || originator === 'codex_exec',
    /** For a subagent, a thread that it works for. */
    parent: subagent ? (root ?? meta.parent_thread_id ?? spawner) : undefined,
    /** Codex ran it for ends of its own, such as reviewing an approval. */
    isInternal: typeof source === 'object' && source !== null && !spawner && !member(source, 'custom'),
    /** The ordinal at which the copy of its parent's history ends. */
    ownFrom: meta.subagent_history_start_ordinal,
    /** The other rollout that this one goes on from, after a fork or a rewind. */
    base: meta.history_base,
  };
}

export const TokenCount = z.object({
  type: z.literal('token_count'),
  info: z.object({
    last_token_usage: z.object({ total_tokens: z.number(), output_tokens: z.number().default(0) }),
    model_context_window: z.number().nullish(),
  }),
});
