/**
 * redmem keeps what a person typed and what a tool returned under the same role, and drops the lines that hold only a
 * call. So which is which has to be told from a turn's words and from the turn before it.
 */
import type { Action, Event } from '@carryon/core';
import { idFrom, jsonIn, listIn, textIn } from './records.ts';
import type { Row } from './sqlite.ts';

/** What Claude Code itself writes under the user's role. */
const NOTICES = [
  ['command', /^<(?:command|local-command|bash)-/],
  ['summary', /^This session is being continued from/],
  ['interruption', /^\[Request interrupted/],
  ['agent', /^<task-notification>/],
] as const;

/** How the output of its own tools starts, and that of most commands: indented, as data, or with a lone path. */
const OUTPUT =
  /^(?:[ \t]|[[{<]|\d+[\t→]|\S*[/.]\w+(?:\n|$|:\d)|Exit code \d|Error: |The file .* has been updated|File created successfully|File does not exist|Task #\d+ created|Updated task #|Todos have been modified|Found \d+ |No (?:files|matches) found|Launching skill|Base directory for this skill|The user doesn't want|User has (?:answered|approved)|Command running in|total \d|diff --git|On branch )/;

/** The last sentence of a reply that goes on with a call. */
const ANNOUNCEMENT =
  /(?::|\.\.\.|…)$|(?:^|[.!\n]\s*)(?:(?:I will|I['’]ll|I['’]m going to|I need to|Let me(?! know)|Let['’]s|Now|Next|First)\b|(?!\w*thing)[A-Z][a-z]+ing\b)(?:[^.!?\n]|\.\S){0,300}\.?$/;

/** A session's turns, which are in the order of their lines, as events. */
export function eventsOf(session: string, turns: Row[], timeOf: (row: Row) => string): Event[] {
  const events: Event[] = [];
  for (const [index, row] of turns.entries()) {
    const base = (part: string) => ({ id: idFrom(session, row.line_number, part), at: timeOf(row) });
    const text = typeof row.content === 'string' && textIn(row.content) ? row.content.trimEnd() : undefined;
    const tool = textIn(row.tool_name);
    if (row.role !== 'user') {
      const input = jsonIn(row.tool_input) ?? undefined;
      if (text) events.push({ ...base('text'), kind: 'reply', text });
      if (tool)
        events.push({
          ...base('call'),
          kind: 'call',
          tool,
          input,
          action: actionOf(tool, input, listIn(row.files_touched)),
        });
    } else if (text && !text.startsWith('<local-command-caveat>')) {
      const previous = events.at(-1);
      const isNextLine = Number(row.line_number) === Number(turns[index - 1]?.line_number) + 1;
      const [topic] = NOTICES.find(([, start]) => start.test(text)) ?? [];
      const call = previous?.kind === 'call' ? previous.id : base('lost call').id;
      if (topic) events.push({ ...base('text'), kind: 'notice', topic, text });
      else if (isTyped(text, previous, isNextLine)) events.push({ ...base('text'), kind: 'prompt', text });
      else events.push({ ...base('text'), kind: 'result', call, outcome: 'unknown', text });
    }
  }
  return events;
}

function isTyped(text: string, previous: Event | undefined, isNextLine: boolean): boolean {
  if (!previous) return true;
  // There was no room for a call.
  if (previous.kind === 'reply' && isNextLine) return !/^(?:\[\{|<)/.test(text);
  const isTurnOver = previous.kind === 'notice' || (previous.kind === 'reply' && !ANNOUNCEMENT.test(previous.text));
  return isTurnOver && !OUTPUT.test(text);
}

function actionOf(tool: string, input: unknown, paths: string[]): Action | undefined {
  const command = textIn(Object(input).command);
  if (tool === 'Bash' && command) return { type: 'command', command };
  if (paths.length === 0) return undefined;
  return { type: /Edit|Write/.test(tool) ? 'edit' : 'read', paths };
}
