import { type Draft, printable } from '@carryon/core';
import { shallow } from '@carryon/core/internal';
import { actionOf, outcomeOf } from '../../tools.ts';
import { consequences, STATEFUL_TOOLS } from './consequences.ts';
import { inTag, textOf, unwrapped } from './content.ts';
import { type Block, type RecordOf, type TranscriptRecord, usageOf } from './records.ts';
import { typedMessage } from './typed.ts';

const CALLS_KEPT = 200;

/** What later records need from earlier ones. */
export interface Conversation {
  /** Calls without a result yet, oldest first. */
  calls: { key: string; tool: string; input?: unknown }[];
  /** The last model response whose usage was counted: one response spans several records. */
  counted?: string;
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
      return list(typedMessage(prompt, commandMode === 'prompt' ? origin?.kind : commandMode));
    }
    case 'system': {
      if (record.subtype === 'local_command')
        return list(typedMessage([{ type: 'text', text: record.content }], undefined)).filter(
          ({ kind }) => kind === 'notice',
        );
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
  for (const { type, text, id, name, input } of message.content) {
    if (type === 'text' && text?.trim() && text !== '(no content)') drafts.push({ kind: 'reply', text });
    if (type !== 'tool_use' || !name) continue;
    drafts.push({ kind: 'call', key: id, tool: name, input, action: actionOf(name, input) });
    if (id)
      conversation.calls.push({ key: id, tool: name, input: STATEFUL_TOOLS.has(name) ? shallow(input) : undefined });
    if (conversation.calls.length > CALLS_KEPT) conversation.calls.shift();
  }
  if (drafts[0] && (!message.id || message.id !== conversation.counted)) {
    conversation.counted = message.id;
    drafts[0].usage = usageOf(message);
  }
  return drafts;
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

function toolResult(block: Block, { toolUseResult }: RecordOf<'user'>, { calls }: Conversation): Draft[] {
  const key = block.tool_use_id ?? '';
  const index = calls.findLastIndex((call) => call.key === key);
  const [call] = index < 0 ? [] : calls.splice(index, 1);
  const output = plain(unwrapped(textOf(block.content)));
  const text = output.startsWith('<tool_use_error>') ? (inTag(output, 'tool_use_error') ?? output) : output;
  const outcome = outcomeOf(block.is_error, text);
  return [
    { kind: 'result', call: key, tool: call?.tool, outcome, text },
    ...consequences({ tool: call?.tool, input: call?.input, outcome, output: text, details: toolUseResult }),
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
