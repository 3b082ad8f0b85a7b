import type { Action, EventOf } from '../models/event.ts';
import type { Failure, OpenCall, SessionState } from '../models/state.ts';
import { clip, oneLine, printable } from '../text.ts';
import { decidingSteps, gitChange, type Step, tellsOfProblem } from './commands.ts';
import { remember } from './recent.ts';

const KEPT = { openCalls: 200, filesEdited: 1000, filesRead: 200, commands: 50, failures: 30, names: 50 };

export function foldCall(state: SessionState, { id, tool, action, agent }: EventOf<'call'>): void {
  // What a subagent read or ran was never in the main context. What it edited is part of the work.
  if (agent && action?.type !== 'edit') return;
  // The notes are in the handoff, and the command that wrote them would bring back ones since replaced.
  if (action?.type === 'command' && /^\s*carryon handoff\b/.test(action.command)) return;
  const call: OpenCall = { id, tool };
  if (action) call.action = action.type === 'command' ? { ...action, command: clip(action.command, 2000) } : action;
  if (agent) call.agent = agent;
  remember(state.openCalls, call, KEPT.openCalls);
}

export function foldResult(state: SessionState, result: EventOf<'result'>): void {
  const index = state.openCalls.findLastIndex(({ id }) => id === result.call);
  const [call] = index < 0 ? [] : state.openCalls.splice(index, 1);
  if (!call) return;
  const { action } = call;
  if (action && result.outcome === 'ok') recordSuccess(state, action, result);
  if (call.agent) return;

  if (action?.type === 'command' && result.outcome !== 'denied') {
    const command = oneLine(action.command, 140);
    const run = {
      id: result.id,
      command,
      outcome: result.outcome,
      turn: state.promptCount,
      ...(action.byUser && { byUser: true }),
    };
    remember(state.commands, run, KEPT.commands, (other) => other.command === command);
  }
  if (result.outcome === 'ok') clearFailures(state, call, result.text);
  // A file that could not be read is a wrong guess, not a problem left to solve.
  else if (result.outcome === 'error' && action?.type !== 'read') recordFailure(state, state.errors, call, result);
  else if (result.outcome === 'denied') recordFailure(state, state.blocked, call, result);
}

/** A call in a few words: the command, or the tool and what it was used on. */
export function describeCall({ tool, action }: OpenCall): string {
  if (action?.type === 'command') return oneLine(action.command, 140);
  if (action && 'paths' in action) return `${tool} ${action.paths.join(', ')}`;
  return action && 'name' in action ? `${tool} ${action.name}` : tool;
}

function recordSuccess(state: SessionState, action: Action, { id, at, text }: EventOf<'result'>): void {
  switch (action.type) {
    case 'read':
    case 'edit':
      for (const path of action.paths) touchFile(state, path, action.type, at);
      break;
    case 'command': {
      const change = gitChange(action.command, text);
      if (change) remember(state.git, { id, ...change }, KEPT.commands);
      break;
    }
    case 'skill':
      remember(state.skills, action.name, KEPT.names);
      break;
    case 'agent':
      remember(state.agents, { id, name: action.name, task: oneLine(action.task, 160) }, KEPT.names);
      break;
    case 'mcp':
      remember(state.mcpServers, action.server, KEPT.names);
      break;
  }
}

function touchFile(state: SessionState, path: string, how: 'read' | 'edit', at: string): void {
  const file = state.files.findLast((other) => other.path === path) ?? { path, reads: 0, edits: 0, at };
  file[how === 'read' ? 'reads' : 'edits']++;
  if (at > file.at) file.at = at;
  remember(state.files, file, KEPT.filesEdited + KEPT.filesRead);
  // However much is read, it does not push out a file that was edited.
  const onlyRead = state.files.filter(({ edits }) => edits === 0);
  if (onlyRead[0] && onlyRead.length >= KEPT.filesRead) state.files.splice(state.files.indexOf(onlyRead[0]), 1);
}

function stepsOf({ tool, action }: OpenCall): Step[] {
  if (action?.type === 'command') return decidingSteps(action.command);
  const subjects = action && 'paths' in action ? action.paths.map((path) => [action.type, path]) : [[tool]];
  return subjects.map((words) => ({ words, piped: false }));
}

function recordFailure(state: SessionState, list: Failure[], call: OpenCall, result: EventOf<'result'>): void {
  const signature = stepsOf(call).at(-1)?.words ?? [];
  const failure: Failure = {
    id: result.id,
    isCommand: call.action?.type === 'command',
    subject: describeCall(call),
    message: excerpt(result.text),
    signature,
    turn: state.promptCount,
    cleared: false,
  };
  remember(list, failure, KEPT.failures, (other) => other.signature.join(' ') === signature.join(' '));
}

/** A run clears its own earlier failure, and those of narrower runs: `pytest` clears `pytest test_a.py`. */
function clearFailures(state: SessionState, call: OpenCall, output: string): void {
  const open = [...state.errors, ...state.blocked].filter(({ cleared }) => !cleared);
  if (open.length === 0) return;
  for (const { words, piped } of stepsOf(call)) {
    if (piped && output.slice(-4000).split('\n').some(tellsOfProblem)) continue;
    for (const failure of open) {
      if (words.every((word, index) => failure.signature[index] === word)) failure.cleared = true;
    }
  }
}

/** The lines of an output most likely to say what went wrong. */
function excerpt(output: string): string {
  const lines = printable(clip(output, 20_000, '\n'))
    .split('\n')
    .map((line) => oneLine(line.replace(/([-=_*~─])\1{3,}/g, ''), 200))
    .filter(Boolean);
  const telling = new Set(lines.filter(tellsOfProblem));
  return clip((lines.length > 4 && telling.size > 0 ? [...telling] : lines).join(' | '), 480);
}
