/** What the records say that are not the model's. Most of those of the type `user` were typed by nobody. */
import type { Draft } from '@carryon/core';
import { isHousekeeping } from '@carryon/core/internal';
import { isContinuation, typedIn } from '../prompts.ts';
import { shellEscapeIn } from '../results.ts';
import { SHELL, textsIn } from '../tools.ts';
import type { Message } from './records.ts';

const FROM_GEMINI_CLI =
  /^(?:<session_context>|This is the Gemini CLI\. We are setting up|(?:System: )?Please continue\.$|System: Potential loop|Here is (?:the|a summary of changes in the) user's editor context)/;

export interface Typed {
  text: string;
  /** It is also what the model was sent. */
  wasSent: boolean;
}

export function typedText({ content, displayContent }: Message): Typed | undefined {
  const [sent = ''] = textsIn(content);
  const own = typedIn(sent);
  if (!own.trim() || isContinuation(sent) || shellEscapeIn(sent)) return undefined;
  if (FROM_GEMINI_CLI.test(sent)) return undefined;
  const shown = typedIn(textsIn(displayContent).join(''));
  const text = own.startsWith('/carryon:') || !shown ? own : shown;
  return { text, wasSent: own.startsWith(text) };
}

/** `idOf` gives the id of the event that has a key. */
export function userDrafts({ content }: Message, typed: Typed | undefined, idOf: (key: string) => string): Draft[] {
  if (typed) {
    const { text } = typed;
    if (isHousekeeping(text)) return [];
    return [{ kind: 'prompt', text, ...(/^\/[\w:-]+(?:\s|$)/.test(text) && { via: 'command' }) }];
  }
  const escaped = shellEscapeIn(textsIn(content)[0] ?? '');
  if (!escaped) return [];
  const { command, output } = escaped;
  const outcome = /^Command (?:exited with code|terminated by signal)/.test(output) ? 'error' : 'ok';
  return [
    { kind: 'call', tool: SHELL, input: { command }, action: { type: 'command', command, byUser: true } },
    { kind: 'result', call: idOf('call'), tool: SHELL, outcome, text: output },
  ];
}

export function snapshotDrafts({ content }: Message): Draft[] {
  const whole = textsIn(content).join('');
  const text = (/<state_snapshot>(.*)<\/state_snapshot>/s.exec(whole)?.[1] ?? whole).trim();
  return [{ kind: 'compaction' }, { kind: 'notice', topic: 'summary', text }];
}

/** What the terminal showed. Undefined for a type of record that is not known. */
export function noticeDrafts({ type, content }: Message): Draft[] | undefined {
  const text = textsIn(content).join('');
  if (type === 'error') return [{ kind: 'notice', topic: 'error', text }];
  if (type !== 'info' && type !== 'warning') return undefined;
  return text === 'Request cancelled.' ? [{ kind: 'notice', topic: 'interruption', text }] : [];
}
