import { textField } from '@carryon/adapter-kit';
import { withoutNotes } from '@carryon/adapter-kit/host';
import { type Draft, printable, type Usage } from '@carryon/core';
import { isHousekeeping } from '@carryon/core/internal';
import { actionOf, outcomeOf, type Resolve } from '../../tools.ts';
import { approvedPlan, decisions, proposedPlan, tasks } from './consequences.ts';
import { type Content, type Entry, type Message, messageOf } from './entries.ts';
import { deliveredJobs, jobsIn } from './jobs.ts';

/** omp stops a response by itself to apply a rule, or to leave plan mode. */
const SILENT_ABORT = '__omp.silent_abort__';
const FROM_AGENTS = /^(?:async-result|irc:.*|advisor)$/;

/** The events in one entry. A call's `key`, and its result's `call`, are the provider's id for it. */
export function draftsOf(entry: Entry, resolve: Resolve): Draft[] {
  const message = messageOf(entry);
  if (message) return fromMessage(message, resolve).filter((draft) => !neverRan(draft, entry));
  const summary: Draft[] = entry.summary ? [{ kind: 'notice', topic: 'summary', text: entry.summary }] : [];
  if (entry.type === 'compaction') return [{ kind: 'compaction', tokensBefore: entry.tokensBefore }, ...summary];
  if (entry.type === 'branch_summary' && entry.summary)
    return [{ kind: 'notice', topic: 'summary', text: entry.summary, abandoned: true }];
  return entry.customType === 'user_todo_edit' ? tasks(entry.data) : [];
}

/** omp records a result for each call in a response that broke off. pi's first format leaves them with none. */
function neverRan({ kind }: Draft, { id, message }: Entry): boolean {
  return kind === 'call' && !id && (message?.stopReason === 'error' || message?.stopReason === 'aborted');
}

function fromMessage(message: Message, resolve: Resolve): Draft[] {
  switch (message.role) {
    case 'user':
      return typed(message);
    case 'assistant':
      return response(message, resolve);
    case 'toolResult':
      return toolResult(message);
    case 'bashExecution':
    case 'pythonExecution':
      return userCommand(message);
    case 'developer':
      return approvedPlan(textOf(message.content));
    case 'custom':
    case 'hookMessage':
      return custom(message);
    default:
      return [];
  }
}

/** Images leave only a mark: their data is large, and no use to a search. */
function textOf(content: Content): string {
  return content
    .map(({ type, text = '' }) => (type === 'image' ? '[image]' : text))
    .filter((text) => withoutNotes(text))
    .join('\n');
}

function typed({ content, attribution, steering }: Message): Draft[] {
  const words = content.filter(({ type }) => type === 'text');
  const text = textOf(words).trim() ? textOf(words) : textOf(content);
  if (!text.trim()) return [];
  if (isHousekeeping(text)) return [{ kind: 'notice', topic: 'command', text }];
  if (attribution !== 'agent') return [{ kind: 'prompt', text, ...(steering && { aside: true }) }];
  const plan = approvedPlan(text);
  return plan.length > 0 ? plan : [{ kind: 'notice', topic: 'agent', text }];
}

function response(message: Message, resolve: Resolve): Draft[] {
  const drafts: Draft[] = [];
  for (const { type, text, id, name, arguments: input } of message.content) {
    if (type === 'text' && text?.trim()) drafts.push({ kind: 'reply', text });
    if (type !== 'toolCall' || !name) continue;
    drafts.push({ kind: 'call', key: id, tool: name, input, action: actionOf(name, input, resolve) });
    if (name === 'write') drafts.push(...proposedPlan(input));
  }
  const [first] = drafts;
  if (first?.kind === 'reply' || first?.kind === 'call') first.usage = usageOf(message);

  const { stopReason, errorMessage: text = '' } = message;
  if (stopReason === 'error') drafts.push({ kind: 'notice', topic: 'error', text });
  if (stopReason === 'aborted' && text !== SILENT_ABORT) drafts.push({ kind: 'notice', topic: 'interruption', text });
  return drafts;
}

function usageOf({ model = 'unknown', usage }: Message): Usage | undefined {
  const { input = 0, cacheRead = 0, cacheWrite = 0, output = 0 } = usage ?? {};
  const contextTokens = input + cacheRead + cacheWrite;
  return contextTokens > 0 ? { model, contextTokens, outputTokens: output } : undefined;
}

function toolResult({ toolCallId = '', toolName: tool, content, isError, details }: Message): Draft[] {
  const text = plain(textOf(content));
  const jobs = jobsIn(details);
  const outcome = jobs.some(({ status }) => status === 'running') ? 'unknown' : outcomeOf(isError, text);
  const result: Draft = { kind: 'result', call: toolCallId, tool, outcome, text, ...(jobs.length > 0 && { jobs }) };
  if (isError) return [result];
  return [result, ...(tool === 'todo' ? tasks(details) : []), ...(tool === 'ask' ? decisions(details) : [])];
}

/** What the user ran with `!` or `$`. Doubling the sign keeps it from the model, and so from the archive. */
function userCommand({ role, command, code, output = '', exitCode, cancelled, excludeFromContext }: Message): Draft[] {
  if (excludeFromContext) return [];
  const tool = role === 'bashExecution' ? 'bash' : 'eval';
  const action = command ? ({ type: 'command', command, byUser: true } as const) : undefined;
  const outcome = cancelled ? 'interrupted' : exitCode === undefined ? 'unknown' : exitCode === 0 ? 'ok' : 'error';
  return [
    { kind: 'call', key: 'by the user', tool, input: command ? { command } : { code }, action },
    { kind: 'result', call: 'by the user', tool, outcome, text: plain(output) },
  ];
}

/** Most of these are reminders and injections, ours among them, and are left out. */
function custom({ customType = '', content, details }: Message): Draft[] {
  if (FROM_AGENTS.test(customType)) {
    const text = textOf(content);
    const jobs = deliveredJobs(details, text);
    return [{ kind: 'notice', topic: 'agent', text, ...(jobs.length > 0 && { jobs }) }];
  }
  if (customType !== 'skill-prompt') return [];
  const text = textField(details, 'prompt') || `/skill:${textField(details, 'name')} ${textField(details, 'args')}`;
  return [{ kind: 'prompt', text: text.trim(), via: 'command' }];
}

/** Without colour codes, which would split words for search and for the shield, or the timing that omp adds. */
export function plain(output: string): string {
  return (output.includes('\x1b') ? printable(output) : output).replace(/\n{0,3}^Wall time: [\d.]+ seconds$/m, '');
}
