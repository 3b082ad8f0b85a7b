/**
 * Pairs calls with their results. The model's own call comes first, and its output last. Between them Codex may record
 * what really ran, which in code mode is the only exact account.
 */

import { field, member } from '@carryon/adapter-kit';
import { stableId } from '@carryon/adapter-kit/node';
import type { Action, Draft, JobChange } from '@carryon/core';
import { MASKED, partsOf } from '../tools.ts';
import { commandEnding, type Ending, endingOf } from './outputs.ts';
import { parseJson } from './records.ts';
import { callsIn } from './script.ts';
import { tasksIn, type Use, usesOf } from './uses.ts';

const MOST_OPEN = 100;

/** It is saved in the cursor, which is not masked, so it holds nothing of a call's input or output. */
interface OpenCall {
  key: string;
  /** The id of the model's call whose output will end it. */
  owner: string;
  tool: string;
  /** A digest by which Codex's record of it is known. */
  mark: string;
  /** Its action's. A script is `accounted-for` once Codex has recorded a call that it made. */
  type?: Action['type'] | 'accounted-for';
  /** The process that it polls. */
  polls?: string;
}

export interface Calls {
  open: OpenCall[];
  /** The ids of the latest calls that the model made directly. */
  direct: string[];
  /** Commands that outlasted their call. */
  running: { process: string; key: string; tool: string; hasEnded?: boolean }[];
}

function markOf({ tool, input, action }: Use): string {
  return stableId(action?.type === 'edit' ? (action.paths[0] ?? '') : (field(input, 'command') ?? tool));
}

function begin(calls: Calls, owner: string, uses: Use[]): Draft[] {
  return uses.flatMap((use, index): Draft[] => {
    const { tool, input, action } = use;
    const key = `${owner}/${index}`;
    const polls = tool === 'write_stdin' ? field(input, 'session_id') : undefined;
    const tasks = tool === 'update_plan' ? tasksIn(input) : [];
    if (tasks.length > 0) return tasks.map((draft) => ({ ...draft, key }));
    calls.open = [...calls.open, { key, owner, tool, mark: markOf(use), type: action?.type, polls }].slice(-MOST_OPEN);
    return [{ kind: 'call', key, ...use }];
  });
}

function end(calls: Calls, call: OpenCall, ending: Ending): Draft[] {
  calls.open = calls.open.filter((other) => other !== call);
  const { key, tool, polls, type } = call;
  const { outcome, text, runsAs } = ending;
  const result = { kind: 'result', key: `${key}/result`, call: key, tool } as const;
  const more = polls && moreOf(calls, polls, key, ending);
  if (more) return [{ ...result, outcome: 'ok', text: '' }, ...more];

  if (runsAs && !polls) calls.running = [...calls.running, { process: runsAs, key, tool }].slice(-MOST_OPEN);
  const spawned = type === 'agent' ? parseJson(text) : undefined;
  const job = (!polls && runsAs) || (field(spawned, 'task_name') ?? field(spawned, 'agent_id'));
  return [{ ...result, outcome, text, ...(job && { jobs: [{ key: job, status: 'running' }] }) }];
}

/** Later output is a further result of the command's own call, and so is screened for the files that it names. */
function moreOf(calls: Calls, process: string, id: string, { outcome, text, runsAs }: Ending): Draft[] | undefined {
  const command = calls.running.findLast((each) => each.process === process);
  if (!command) return undefined;
  if (command.hasEnded) return [];
  command.hasEnded = !runsAs && outcome !== 'unknown';
  const status = outcome === 'ok' || outcome === 'error' ? outcome : 'stopped';
  const jobs: JobChange[] | undefined = command.hasEnded ? [{ key: process, status, output: text }] : undefined;
  const { key: call, tool } = command;
  return text || jobs ? [{ kind: 'result', key: `${id}/more`, call, tool, outcome, text, ...(jobs && { jobs }) }] : [];
}

/** A call that the model made. */
export function modelCall(calls: Calls, id: string, tool: string, input: unknown, cwd: string | undefined): Draft[] {
  if (tool === 'exec' && typeof input === 'string') {
    const inner = callsIn(input).map((call) => usesOf(call.tool, call.input, cwd));
    const isAllKnown = inner.length > 0 && inner.every((uses) => uses.length > 0);
    const script: Use = { tool, input: { code: input }, action: { type: 'code' } };
    return begin(calls, id, [...inner.flat(), ...(isAllKnown ? [] : [script])]);
  }
  const cell = tool === 'wait' && field(input, 'cell_id');
  if (cell) {
    for (const call of calls.open) if (call.owner === `cell ${cell}`) call.owner = id;
    return [];
  }
  calls.direct = [...calls.direct, id].slice(-MOST_OPEN);
  const uses = usesOf(tool, input, cwd);
  return begin(calls, id, uses.length > 0 ? uses : [{ tool, input }]);
}

/** Codex's record of something that it ran. `process` is the id that a command had while it was running. */
export function execution(calls: Calls, id: string, uses: Use[], ending: Ending, process = ''): Draft[] {
  const isRunning = calls.running.some((each) => each.process === process && !each.hasEnded);
  if (isRunning) return moreOf(calls, process, id, ending) ?? [];
  // The model's own output is yet to come, and says as much.
  if (calls.direct.includes(id) && uses[0]?.action?.type !== 'mcp') return [];
  return uses.flatMap((use, index): Draft[] => {
    const call = calls.open.findLast(({ mark }) => mark === markOf(use));
    if (call) return end(calls, call, ending);
    if (calls.direct.includes(id)) return [];
    const script = calls.open.findLast(({ tool }) => tool === 'exec');
    if (script) script.type = 'accounted-for';
    const key = `${id}/${index}`;
    return [{ kind: 'call', key, ...use }, ...end(calls, { key, owner: id, tool: use.tool, mark: '' }, ending)];
  });
}

/** What the model was given for its call. `recall` finds that call's script again. */
export async function modelOutput(
  calls: Calls,
  id: string,
  output: unknown,
  recall: (id: string) => Promise<string>,
): Promise<Draft[]> {
  const owned = calls.open.filter(({ owner }) => owner === id);
  const whole = partsOf(member(output, 'content') ?? output).join('\n');
  const [header, state = ''] = /^Script (\w.*)\n(?:Wall time.*\n)?Output:\n*/.exec(whole) ?? [];
  if (!header) return owned.flatMap((call) => end(calls, call, endingOf(whole)));

  const cell = /^running with cell ID (\S+)/.exec(state)?.[1];
  if (cell) {
    for (const call of owned) call.owner = `cell ${cell}`;
    return [];
  }
  const text = whole.slice(header.length);
  // A result that carryon masked was thrown, and ended the script.
  const masked = text.split(`${MASKED}\n\n`)[1];
  const usual =
    masked !== undefined ? 'unknown' : state === 'completed' ? 'ok' : state === 'failed' ? 'error' : 'interrupted';
  const commands = owned.filter(({ type, polls }) => type === 'command' || type === 'read' || polls);
  const printed = text.split('\n').flatMap((line) => commandEnding(line) ?? []);
  const isApart = printed.length === commands.length && !owned.some(({ type }) => type === 'code');
  const isAlone = owned.length === 1 && owned[0]?.type !== 'accounted-for';
  const cause = masked ?? /^Script error:\n(.*)/ms.exec(text)?.[1];

  const drafts = owned.flatMap((call) => {
    const own = isApart ? printed[commands.indexOf(call)] : undefined;
    const isCommand = commands.includes(call);
    const unsure = isCommand && usual === 'ok' ? 'unknown' : usual;
    if (own) return end(calls, call, own);
    if (isAlone && call.type !== 'code') return end(calls, call, endingOf(cause ?? text, unsure));
    return end(calls, call, { outcome: unsure, text: call.type === 'edit' ? (cause ?? '') : '' });
  });
  const isLost = owned.some(({ type }) => type === 'code') || (commands.length > 0 && !isApart && !isAlone);
  return isLost && text
    ? [...drafts, ...sharedOutput(id, await recall(owned[0]?.key.replace(/\/\d+$/, '') ?? id), text, usual)]
    : drafts;
}

/**
 * What a script printed, where that cannot be shared out among its calls. It is given as one command's, made of all
 * that the script names, so that it is screened for each secret file among them.
 */
function sharedOutput(id: string, script: string, text: string, outcome: Ending['outcome']): Draft[] {
  const commands = callsIn(script).map(({ input }) => field(input, 'cmd'));
  const command = commands.length > 0 && commands.every(Boolean) ? commands.join('\n') : script;
  const plain = text.replace(/^\{.*\}$/gm, (line) => commandEnding(line)?.text ?? line);
  const key = `${id}/printed`;
  return [
    { kind: 'call', key, tool: 'exec', input: { command }, action: { type: 'command', command } },
    {
      kind: 'result',
      key: `${key}/result`,
      call: key,
      tool: 'exec',
      outcome: outcome === 'ok' ? 'unknown' : outcome,
      text: plain,
    },
  ];
}
