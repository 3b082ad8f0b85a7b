/** Tells what a person typed from all else that Codex gives the role `user`. */

import { field, member } from '@carryon/adapter-kit';
import type { Draft } from '@carryon/core';
import { isHousekeeping } from '@carryon/core/internal';
import { asTypedElsewhere } from '../tools.ts';
import { endingOf } from './outputs.ts';
import { parseJson } from './records.ts';

const INJECTED =
  /^\s*(?:# AGENTS\.md instructions|<(?:environment_context|user_instructions|user_shell_command|user_action|turn_aborted|subagent_notification|hook_prompt|skill|heartbeat|goal_context|codex_internal_context)[ >])/;
/** The IDE and the desktop app put the open files, the selection and the like before this. */
const REQUEST = /^\s*(?:#|<).*?^## My request(?: for Codex)?:[ \t]*\r?\n?/ms;
const APPROVED_PLAN = /^PLEASE IMPLEMENT THIS PLAN:\s*(.+)/s;

export function promptIn(message: string): Draft[] {
  const request = REQUEST.exec(message);
  const text = request?.index === 0 ? message.slice(request[0].length).trim() : message;
  if (!text.trim() || INJECTED.test(text) || isHousekeeping(asTypedElsewhere(text))) return [];
  const plan = APPROVED_PLAN.exec(text)?.[1];
  return plan ? [{ kind: 'plan', text: plan, status: 'approved' }] : [{ kind: 'prompt', text }];
}

/** A command that the user ran with `!`, or an older subagent's report. */
export function newsIn(message: string, key: string): Draft[] {
  const [, command, output = ''] =
    /^<user_shell_command>\s*<command>\n(.*?)\n<\/command>\s*<result>\n(.*?)\n?<\/result>/s.exec(message) ?? [];
  if (command) {
    const { outcome, text } = endingOf(output);
    return [
      { kind: 'call', key, tool: 'shell', input: { command }, action: { type: 'command', command, byUser: true } },
      { kind: 'result', key: `${key}/result`, call: key, tool: 'shell', outcome, text },
    ];
  }
  const notification = parseJson(/^<subagent_notification>(.*)<\/subagent_notification>/s.exec(message)?.[1] ?? '');
  const agent = field(notification, 'agent_path') ?? field(notification, 'agent_id');
  return agent ? reportIn(agent, member(notification, 'status')) : [];
}

/** From a subagent's status, if that says that it has ended. */
export function reportIn(agent: string, status: unknown): Draft[] {
  const [answer, error] = [field(status, 'completed'), field(status, 'errored')];
  const text = answer ?? error;
  if (!text) return [];
  return [
    { kind: 'notice', topic: 'agent', text, jobs: [{ key: agent, status: answer ? 'ok' : 'error', output: text }] },
  ];
}

/** What one agent says to another. */
export function agentMessage(author: string, message: string): Draft[] {
  const text = message.replace(/^Message Type: .*?^Payload:\n?/ms, '');
  if (message.startsWith('Message Type: FINAL_ANSWER')) return reportIn(author, { completed: text });
  return text.trim() ? [{ kind: 'notice', topic: 'agent', text }] : [];
}

/** The user's answers to the questions of `request_user_input`. */
export function decisionsIn(input: unknown, output: unknown): Draft[] {
  const questions = member(input, 'questions');
  return (Array.isArray(questions) ? questions : []).flatMap((each): Draft[] => {
    const question = field(each, 'question');
    const answers = member(member(member(output, 'answers'), field(each, 'id') ?? ''), 'answers');
    const isAnswered = question && Array.isArray(answers) && answers.length > 0;
    return isAnswered ? [{ kind: 'decision', question, answer: answers.join('; ') }] : [];
  });
}
