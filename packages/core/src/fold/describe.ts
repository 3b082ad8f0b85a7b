import type { EventOf } from '../models/event.ts';
import type { OpenCall } from '../models/state.ts';
import { clip, oneLine } from '../text.ts';

const DEFINITION =
  /(?:^|\d[:→\t])[ \t+]*(?:(?:export|default|pub|public|private|static|async) )*(?:func(?: \([^)\n]*\))?|function\*?|defp?|defmodule|fn|fun|class|interface|struct|enum|trait|type|const(?= \w+ = (?:async )?\()) ([A-Za-z_][\w.]{2,60})/gm;

/** A message of several lines, as for a commit or a pull request. Its first line is enough. */
const MESSAGE = /( (?:-[a-z]*m|--message|--body) )"(?:\$\(cat <<\S+\n)?([^"\n]*)\n(?:.*?\n\s*\)"|[^"]*")/gs;

/** The functions and types that some code defines. */
export function definitionsIn(code: string): string[] {
  return [...code.slice(0, 50_000).matchAll(DEFINITION)].flatMap(([, name]) => name ?? []);
}

/** The texts in a call's input, by the name of their field. */
export function textsIn(input: unknown, name = ''): [name: string, text: string][] {
  if (typeof input === 'string') return [[name, input]];
  if (Array.isArray(input)) return input.slice(0, 20).flatMap((item) => textsIn(item, name));
  return typeof input === 'object' && input !== null
    ? Object.entries(input).flatMap(([key, item]) => textsIn(item, key))
    : [];
}

/** What is kept of a call until its result comes. */
export function openCall({ id, tool, input, action, agent }: EventOf<'call'>, step: number): OpenCall {
  const call: OpenCall = { id, tool, step };
  if (action) call.action = action.type === 'command' ? { ...action, command: clip(action.command, 6000) } : action;
  if (agent) call.agent = agent;
  const texts = textsIn(input);
  if (action?.type === 'edit') {
    const written = texts.filter(([name]) => !/path|^old|^instruction$/i.test(name)).map(([, text]) => text);
    const defines = written.flatMap(definitionsIn);
    if (defines.length > 0) call.defines = [...new Set(defines)].slice(0, 6);
    const change = newLines(written.join('\n'), texts.find(([name]) => /^old/i.test(name))?.[1]);
    if (change) call.detail = change;
  } else if (action?.type === 'read') {
    const offset = typeof input === 'object' && input !== null ? Reflect.get(input, 'offset') : undefined;
    if (typeof offset === 'number') call.detail = `from line ${offset}`;
  } else if (action?.type !== 'command' && action?.type !== 'agent') {
    const telling = texts.filter(([name]) => !/mode|^_?i$/.test(name)).slice(0, 3);
    if (telling.length > 0) call.detail = telling.map(([, text]) => oneLine(text, 200)).join(', ');
  }
  return call;
}

/** The start of what an edit adds, or else of what it takes out. */
function newLines(written: string, replaced = ''): string {
  const [after = [], before = []] = [written, replaced].map((text) =>
    text
      .slice(0, 8000)
      .split('\n')
      .map((line) => line.trim()),
  );
  const added = after.filter((line) => line && !before.includes(line));
  const removed = before.filter((line) => line && !after.includes(line));
  const code = added.filter((line) => !/^(?:\/\/|\/?\*|# )/.test(line));
  if (added.length > 0) return `+ ${oneLine((code.length > 0 ? code : added).join(' '), 400)}`;
  return removed.length > 0 ? `− ${oneLine(removed.join(' '), 400)}` : '';
}

/** A call in a line: the command, or the tool and what it was used on. */
export function describeCall({ tool, action, detail }: OpenCall): string {
  switch (action?.type) {
    case 'command':
      return clip(oneLine(action.command.replace(MESSAGE, '$1"$2…"'), 2000), 320);
    case 'read':
      return [tool, action.paths.join(', '), detail].filter(Boolean).join(' ');
    case 'edit':
      return `${tool} ${action.paths.join(', ')}`;
    case 'agent':
      return `Subagent ${action.name}: ${oneLine(action.task, 200)}`;
    case 'skill':
      return `${tool} ${action.name}`;
    default:
      return detail ? `${tool} ${detail}` : tool;
  }
}
