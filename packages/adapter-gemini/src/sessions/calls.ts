/** A tool call, its result, and what that says of tasks, plans and decisions. */
import { basename } from 'node:path';
import { field, member, textField } from '@carryon/adapter-kit';
import type { Draft, Outcome, TaskChange } from '@carryon/core';
import { withoutHookContext } from '../prompts.ts';
import { framed, hasFailed, MASKED } from '../results.ts';
import { actionOf, listOf, SHELL, textsIn } from '../tools.ts';
import { type Message, parseRecord, type ToolCall } from './records.ts';

/** The session's records before the one at hand. One that is no message is undefined. */
export type Earlier = () => AsyncIterable<Message | undefined> | Iterable<Message | undefined>;

const STATUSES: Record<string, TaskChange['status']> = {
  pending: 'pending',
  open: 'pending',
  in_progress: 'active',
  blocked: 'blocked',
  completed: 'done',
  closed: 'done',
  cancelled: 'removed',
};
const INPUT_CHANGED = /\n\n\[System\] Tool input parameters .*$/;
const REFUSAL =
  /^(?:Tool execution (?:blocked|(?:for "[^"]*" )?denied)|\[Operation Cancelled\].*User (?:denied|did not allow))/;

export const hasEnded = ({ status = '' }: ToolCall) => ['success', 'error', 'cancelled'].includes(status);

export function callDrafts({ id: key, name: tool, args: input }: ToolCall, cwd: string | undefined): Draft[] {
  const action = actionOf(tool, input, cwd);
  return [{ kind: 'call', key, tool, input, ...(action && { action }) }];
}

/** `callEvent` is the id of the call's own event. */
export async function resultDrafts(call: ToolCall, callEvent: string, earlier: Earlier): Promise<Draft[]> {
  const { outcome, text } = endingOf(call);
  const pid =
    call.name === SHELL && /^Command (?:is running in background\. |moved to background \()PID: (\d+)/.exec(text)?.[1];
  const jobs = pid ? { jobs: [{ key: pid, status: 'running' as const }] } : {};
  const drafts: Draft[] = [
    { kind: 'result', call: callEvent, tool: call.name, outcome, text, ...jobs },
    ...(outcome === 'ok' ? await consequences(call, text, earlier) : []),
  ];
  return drafts.map((draft, index) => ({ ...draft, key: `${call.id} result ${index}` }));
}

function endingOf({ id, name, status, result }: ToolCall): { outcome: Outcome; text: string } {
  // After a resume, a call may hold the results of its whole batch.
  const responses = [result].flat().flatMap((part) => member(part, 'functionResponse') ?? []);
  const response = member(responses.find((each) => field(each, 'id') === id) ?? responses[0], 'response');
  const [given = textsIn(result).join('\n')] = textsIn([member(response, 'error'), member(response, 'output')]);
  const wasMasked = given.startsWith(MASKED);
  const own = withoutHookContext(given.slice(wasMasked ? MASKED.length : 0)).replace(INPUT_CHANGED, '');
  const { output, after } = framed(name, own.trimEnd());
  const text = output === '(empty)' ? '' : output;
  if (status !== 'success' && REFUSAL.test(text)) return { outcome: 'denied', text };
  if (status === 'cancelled') return { outcome: 'interrupted', text };
  if (hasFailed(after))
    return { outcome: 'error', text: `${text}\n${/^(?:Exit Code|Signal): [^(0].*/m.exec(after)?.[0]}`.trim() };
  return { outcome: status === 'error' && !wasMasked ? 'error' : 'ok', text };
}

async function consequences({ name, args }: ToolCall, text: string, earlier: Earlier): Promise<Draft[]> {
  switch (name) {
    case 'write_todos': {
      const changes = listOf(member(args, 'todos')).map((todo, index) => ({
        key: String(index + 1),
        title: field(todo, 'description'),
        status: STATUSES[field(todo, 'status') ?? ''],
      }));
      return [{ kind: 'tasks', changes, replace: true }];
    }
    case 'tracker_create_task':
    case 'tracker_update_task': {
      const key = /^(?:Created|Updated) task ([^\s:.]+)/.exec(text)?.[1];
      const [title, detail] = [field(args, 'title'), field(args, 'description')];
      const [status, waitsFor] = [STATUSES[field(args, 'status') ?? ''], textsIn(member(args, 'dependencies'))];
      return key ? [{ kind: 'tasks', changes: [{ key, title, detail, status, waitsFor }] }] : [];
    }
    case 'ask_user':
      return listOf(member(args, 'questions')).flatMap((asked, index) => {
        const answer = field(member(parseRecord(text), 'answers'), String(index));
        return answer ? { kind: 'decision', question: field(asked, 'question') ?? '', answer } : [];
      });
    case 'exit_plan_mode': {
      const [, verdict, feedback] = /^Plan (approved|rejected)\.(?: User feedback: (.*?)(?:\n\n|$))?/s.exec(text) ?? [];
      const file = field(args, 'plan_filename') ?? field(args, 'plan_path') ?? '';
      const plan = verdict && (await textWrittenTo(basename(file), earlier));
      const drafts: Draft[] = feedback ? [{ kind: 'prompt', text: feedback, via: 'feedback' }] : [];
      return plan
        ? [{ kind: 'plan', text: plan, status: verdict === 'approved' ? verdict : 'rejected' }, ...drafts]
        : drafts;
    }
    default:
      return [];
  }
}

/** A plan is put to the user as a file, which is deleted with its session, so its text is taken from the edits. */
async function textWrittenTo(fileName: string, earlier: Earlier): Promise<string> {
  const edits = new Map<string, unknown>();
  for await (const message of earlier())
    for (const call of message?.toolCalls ?? [])
      if (
        basename(field(call.args, 'file_path') ?? '') === fileName &&
        hasEnded(call) &&
        endingOf(call).outcome === 'ok'
      )
        edits.set(call.id, call.args);
  return [...edits.values()].reduce(
    (text: string, edit) =>
      member(edit, 'content') === undefined
        ? text.replace(textField(edit, 'old_string'), () => textField(edit, 'new_string'))
        : textField(edit, 'content'),
    '',
  );
}
