import { type Draft, printable, type Usage } from '@carryon/core';
import { shallow } from '@carryon/core/internal';
import { actionOf, outcomeOf } from '../../tools.ts';
import { consequences, type Finished, STATEFUL_TOOLS } from './consequences.ts';
import { inTag, textOf, unwrapped } from './content.ts';
import { endedJob, startedJob } from './jobs.ts';
import { type Block, type RecordOf, type TranscriptRecord, usageOf } from './records.ts';
import { isBareReason, statedReason } from './refusals.ts';
import { typedMessage } from './typed.ts';

const CALLS_KEPT = 200;
const EARLY_KEPT = 8;

/** What later records need from earlier ones. */
export interface Conversation {
  /** Calls without a result yet, oldest first. */
  calls: { key: string; tool: string; input?: unknown }[];
  /** The last model response whose usage was counted: one response spans several records. */
  counted?: string;
  /** How many of its output tokens have been counted. */
  countedOutput?: number;
  /** Results that were written before their calls. */
  early: (Pick<Finished, 'outcome' | 'output'> & { key: string })[];
  /** The `!` command whose output comes next. */
  shell?: string;
  /** A compaction boundary has been seen and its summary not yet. */
  compacting?: boolean;
}

/** The events in one record, which is known as `recordKey`. A result's `call` is still its call's key. */
export function draftsOf(record: TranscriptRecord, recordKey: string, conversation: Conversation): Draft[] {
  switch (record.type) {
    case 'assistant':
      return response(record, conversation);
    case 'user':
      return userMessage(record, recordKey, conversation);
    case 'attachment': {
      const { type, prompt, commandMode = 'prompt', origin, isMeta } = record.attachment;
      if (type !== 'queued_command' || !prompt || isMeta) return [];
      const queued = typedMessage(prompt, commandMode === 'prompt' ? origin?.kind : commandMode);
      return list(queued?.kind === 'prompt' ? { ...queued, aside: true } : queued);
    }
    case 'system': {
      if (record.subtype === 'local_command')
        return list(typedMessage(record.content ?? [], undefined)).filter(({ kind }) => kind === 'notice');
      if (record.subtype === 'voice_call_talk')
        return list(typedMessage(record.content ?? [], record.origin?.kind ?? 'system'));
      if (record.subtype !== 'compact_boundary') return [];
      conversation.compacting = true;
      const { trigger, preTokens } = record.compactMetadata ?? {};
      return [{ kind: 'compaction', trigger, tokensBefore: preTokens }];
    }
  }
}

const list = (draft: Draft | undefined) => (draft ? [draft] : []);

function response({ message, isApiErrorMessage }: RecordOf<'assistant'>, conversation: Conversation): Draft[] {
  if (isApiErrorMessage) return [{ kind: 'notice', topic: 'error', text: textOf(message.content) }];
  // The client's own stand-ins for a response, such as "No response requested."
  if (message.model === '<synthetic>') return [];

  const drafts: Extract<Draft, { kind: 'reply' | 'call' }>[] = [];
  const later: Draft[] = [];
  for (const { type, text, id, name, input } of message.content) {
    if (type === 'text' && text?.trim() && text !== '(no content)') drafts.push({ kind: 'reply', text });
    if (type !== 'tool_use' || !name) continue;
    drafts.push({ kind: 'call', key: id, tool: name, input, action: actionOf(name, input) });
    if (id) later.push(...awaitResult(id, name, input, conversation));
  }
  const usage = drafts[0] && uncounted(message, conversation);
  if (drafts[0] && usage) drafts[0].usage = usage;
  return [...drafts, ...later];
}

/** Each record of a response repeats its usage, with the output so far. What a later one adds is counted on its own. */
function uncounted(message: RecordOf<'assistant'>['message'], conversation: Conversation): Usage | undefined {
  const usage = usageOf(message);
  const { counted, countedOutput = Number.POSITIVE_INFINITY } = conversation;
  const isNew = !message.id || message.id !== counted;
  if (!usage || (!isNew && usage.outputTokens <= countedOutput)) return undefined;
  conversation.counted = message.id;
  conversation.countedOutput = usage.outputTokens;
  return isNew ? usage : { ...usage, contextTokens: 0, outputTokens: usage.outputTokens - countedOutput };
}

/** Notes a call for its result to find. If that has been written already, returns what the two mean together. */
function awaitResult(key: string, tool: string, input: unknown, { calls, early }: Conversation): Draft[] {
  const index = early.findIndex((result) => result.key === key);
  const [result] = index < 0 ? [] : early.splice(index, 1);
  if (result) return consequences({ ...result, tool, input, details: undefined });
  if (calls.push({ key, tool, input: STATEFUL_TOOLS.has(tool) ? shallow(input) : undefined }) > CALLS_KEPT)
    calls.shift();
  return [];
}

function userMessage(record: RecordOf<'user'>, recordKey: string, conversation: Conversation): Draft[] {
  const blocks = record.message.content;
  if (record.isCompactSummary) {
    // Early versions wrote the summary with no boundary before it.
    const boundary: Draft[] = conversation.compacting ? [] : [{ kind: 'compaction' }];
    conversation.compacting = undefined;
    return [...boundary, { kind: 'notice', topic: 'summary', text: textOf(blocks) }];
  }
  const results = blocks.flatMap((block) =>
    block.type === 'tool_result' ? toolResult(block, record, conversation) : [],
  );
  if (record.isMeta) return results;

  const first = blocks[0]?.text ?? '';
  if (/^<bash-(?:input|stdout|stderr)>/.test(first)) return shellMode(first, recordKey, conversation);
  // Beside a result, an image is the tool's and not the user's.
  const typed = typedMessage(
    results.length > 0 ? blocks.filter(({ type }) => type === 'text') : blocks,
    record.origin?.kind,
  );
  const plan: Draft[] = record.planContent ? [{ kind: 'plan', text: record.planContent, status: 'approved' }] : [];
  return [...results, ...list(typed), ...plan];
}

function toolResult(
  block: Block,
  { toolUseResult: details, version }: RecordOf<'user'>,
  { calls, early }: Conversation,
): Draft[] {
  const key = block.tool_use_id ?? '';
  const index = calls.findLastIndex((call) => call.key === key);
  const [call] = index < 0 ? [] : calls.splice(index, 1);
  const output = plain(unwrapped(textOf(block.content)));
  const text = output.startsWith('<tool_use_error>') ? (inTag(output, 'tool_use_error') ?? output) : output;
  const { tool, input } = call ?? {};
  const given = outcomeOf(block.is_error, text);
  const isReason = given === 'error' && isBareReason(version, tool, output);
  const started = given === 'ok' ? startedJob(text, details) : undefined;
  const outcome = isReason ? 'denied' : started ? 'unknown' : given;
  const reason = isReason ? text : outcome === 'denied' ? statedReason(text) : undefined;
  const job = started ?? endedJob(tool ?? '', input, text);
  // Of its text, the call will need only the number of a new task.
  if (!call && early.push({ key, outcome, output: /^Task #\w+/.exec(text)?.[0] ?? '' }) > EARLY_KEPT) early.shift();
  return [
    { kind: 'result', call: key, tool, outcome, text, ...(job && { jobs: [job] }) },
    ...consequences({ tool, input, outcome, output: text, details, reason }),
  ];
}

/** A command that the user ran with `!`. The client does not record its exit status. */
function shellMode(text: string, recordKey: string, conversation: Conversation): Draft[] {
  const command = text.startsWith('<bash-input>') ? inTag(text, 'bash-input')?.trim() : undefined;
  if (command) {
    conversation.shell = `${recordKey}!`;
    const action = { type: 'command', command, byUser: true } as const;
    return [{ kind: 'call', key: conversation.shell, tool: 'Bash', input: { command }, action }];
  }
  const output = [inTag(text, 'bash-stdout'), inTag(text, 'bash-stderr')].filter(Boolean).join('\n');
  return [{ kind: 'result', call: conversation.shell ?? '', tool: 'Bash', outcome: 'unknown', text: plain(output) }];
}

/** Colour codes would split words for search and for the shield. */
function plain(output: string): string {
  return output.includes('\x1b') ? printable(output) : output;
}
