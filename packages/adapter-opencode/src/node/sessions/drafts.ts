/** What one of opencode's messages means. Whatever may still change is left for a later read. */
import { withoutNotes } from '@carryon/adapter-kit/host';
import { type Draft, printable, type Usage } from '@carryon/core';
import { isHousekeeping } from '@carryon/core/internal';
import { isTyped, markOf, unquoted } from '../../conventions.ts';
import { actionOf, outcomeOfError, outcomeOfResult } from '../../tools.ts';
import { consequencesOf } from './consequences.ts';
import type { MessageRow, PartRow } from './rows.ts';

/** A user's message, or the response to one request. */
export interface Step {
  message: MessageRow;
  parts: PartRow[];
  before: Pick<Step, 'message' | 'parts'> | undefined;
  /** Nothing in it will change, even if it was never finished. */
  isOver: boolean;
  cwd: string;
  isHeadless: boolean | undefined;
  isSubagent: boolean;
}

/** `key` identifies it among all of opencode's, and a result's `call` is its call's key. */
type Placed = Draft & { key: string; at: number; part?: PartRow };

const PART_TYPES = /^(?:text|tool|file|agent|subtask|compaction|reasoning|step-(?:start|finish)|patch|snapshot|retry)$/;
const SUBAGENT_ANSWER = /<task_result>\n(.*)\n<\/task_result>/s;
const BY_THE_USER = 'The following tool was executed by the user';

export const isKnown = ({ type }: PartRow) => PART_TYPES.test(type);

export function draftsOf(step: Step): Placed[] {
  return step.message.role === 'user' ? fromUser(step) : fromModel(step);
}

function fromUser({ message, parts, before, isHeadless, isSubagent }: Step): Placed[] {
  const place = { key: message.id, at: message.time.created };
  const compaction = parts.find(({ type }) => type === 'compaction');
  if (compaction) {
    const tokensBefore = before && usageOf(before.message)?.contextTokens;
    return [{ ...place, kind: 'compaction', trigger: compaction.auto ? 'auto' : 'manual', tokensBefore }];
  }
  const typed = parts.filter(isTyped);
  const mark = markOf(typed[0]?.metadata);
  const command =
    mark?.typed ?? parts.find((part) => part.type === 'subtask' && part.command)?.command?.replace(/^/, '/');
  const words =
    command ??
    typed
      .map(({ text }) => text)
      .join('\n')
      .trim();
  const images = parts.filter(({ mime }) => mime?.startsWith('image/')).map(() => '[image]');
  const text = (isHeadless ? unquoted(words) : words) || images.join('\n');
  if (!text) return [];
  if (isSubagent || mark?.own) return [{ ...place, kind: 'notice', topic: 'agent', text }];
  if (isHousekeeping(text)) return [{ ...place, kind: 'notice', topic: 'command', text }];
  const isAside = (before?.message.time.completed ?? 0) > message.time.created;
  const marks = { ...(isAside && { aside: true }), ...(words && images.length > 0 && { images: images.length }) };
  return [{ ...place, kind: 'prompt', text, ...(command && { via: 'command' }), ...marks }];
}

function fromModel(step: Step): Placed[] {
  const { message, parts, isOver } = step;
  const { id, time, summary, error } = message;
  const drafts = parts.flatMap((part): Placed[] => {
    if (part.type === 'tool') return fromTool(step, part);
    const text = withoutNotes(part.text ?? '');
    if (part.type !== 'text' || !text.trim() || !(isOver || part.time?.end)) return [];
    const place = { key: part.id, at: part.time?.start ?? time.created, text };
    return [summary === true ? { ...place, kind: 'notice', topic: 'summary' } : { ...place, kind: 'reply' }];
  });
  const [first] = drafts;
  if (first?.kind === 'reply' || first?.kind === 'call') first.usage = usageOf(message);
  if (!error) return drafts;
  const topic = error.name === 'MessageAbortedError' ? 'interruption' : 'error';
  const text = error.data?.message ?? error.name;
  return [...drafts, { key: id, at: time.completed ?? time.created, kind: 'notice', topic, text }];
}

function usageOf({ tokens, modelID: model = 'unknown' }: MessageRow): Usage | undefined {
  const contextTokens = tokens && tokens.input + tokens.cache.read + tokens.cache.write;
  return tokens && contextTokens ? { model, contextTokens, outputTokens: tokens.output } : undefined;
}

function fromTool({ message, before, isOver, cwd }: Step, part: PartRow): Placed[] {
  const { id, tool, state } = part;
  if (!tool || !state || state.status === 'pending') return [];
  const { status, output = '', error, metadata, time } = state;
  const input = markOf(metadata)?.input ?? state.input;
  const byUser = before?.parts.some(({ text, synthetic }) => synthetic && text === BY_THE_USER);
  const action = actionOf(tool, input, { cwd });
  if (byUser && action?.type === 'command') action.byUser = true;
  const start = time?.start ?? message.time.created;
  const call: Placed = { key: id, at: start, part, kind: 'call', tool, input, action };
  // After a kill it is running for good.
  if (status === 'running' && !isOver) return [call];

  // A `!` line's exit status is not saved.
  const ended = status === 'running' ? 'interrupted' : byUser ? 'unknown' : outcomeOfResult(metadata);
  const outcome = error === undefined ? ended : outcomeOfError(error);
  const text = (tool === 'task' && SUBAGENT_ANSWER.exec(output)?.[1]) || withoutNotes(error ?? output);
  const result: Draft = {
    kind: 'result',
    call: id,
    tool,
    outcome,
    text: text.includes('\x1b') ? printable(text) : text,
  };
  const after = [result, ...consequencesOf(tool, input, state)];
  return [call, ...after.map((draft, index) => ({ ...draft, key: `${id} ${index}`, at: time?.end ?? start }))];
}
