import type { EventOf, JobChange } from '../models/event.ts';
import type { OpenCall, Step } from '../models/state.ts';
import { clip, oneLine } from '../text.ts';
import { withoutBoilerplate } from './boilerplate.ts';
import { describeCall, openCall } from './describe.ts';
import { clearByTool, passOver, recordAttempt, recordFailure } from './failures.ts';
import { touchFile } from './files.ts';
import { describeMade, isLastingTool } from './lasting.ts';
import { noteCall, noteOutput } from './mentions.ts';
import { linesOf, outline } from './outputs.ts';
import { remember } from './recent.ts';
import { type Ending, foldRun, GIST_BYTES, type Went } from './runs.ts';
import type { FullState } from './state.ts';

const KEPT = { openCalls: 200, steps: 16, names: 50, jobs: 20, reportBytes: 4000, early: 8, earlyBytes: 2000 };

export function foldCall(state: FullState, event: EventOf<'call'>): void {
  const { action, agent } = event;
  // What a subagent read was never in the main context. What it edited or committed is part of the work.
  if (agent && action?.type !== 'edit' && action?.type !== 'command') return;
  // The notes are in the handoff, and the call that wrote them would bring back ones since replaced.
  if (action?.type === 'command' && /^\s*carryon handoff\b/.test(action.command)) return;
  if (/carryon_+write_handoff$/.test(event.tool)) return;
  if (!agent) {
    state.stepCount++;
    noteCall(state, event);
    if (action?.type === 'command') passOver(state, action.command);
  }
  remember(state.openCalls, openCall(event, state.stepCount), KEPT.openCalls);
  const early = state.earlyResults?.find(({ call }) => call === event.id);
  if (!early) return;
  state.earlyResults = state.earlyResults?.filter((other) => other !== early);
  foldResult(state, { ...early, kind: 'result', at: event.at });
}

export function foldResult(state: FullState, result: EventOf<'result'>): void {
  const index = state.openCalls.findLastIndex(({ id }) => id === result.call);
  const [call] = index < 0 ? [] : state.openCalls.splice(index, 1);
  const { jobs = [], id, outcome, text } = result;
  if (!call) {
    // A reader names the tool if it has seen the call, which then was passed over, or has gone on in the background.
    if (result.tool && !result.agent) foldJobs(state, result);
    if (result.tool) return;
    state.earlyResults ??= [];
    remember(state.earlyResults, { id, call: result.call, outcome, text: clip(text, KEPT.earlyBytes) }, KEPT.early);
    return;
  }
  const canRunOn = call.action?.type === 'command' || call.action?.type === 'agent';
  const started = canRunOn ? jobs.filter(({ status }) => status === 'running') : [];
  if (started.length === 0) finish(state, call, result, result.at);
  if (call.agent) return;
  for (const { key } of started) remember(state.jobs, { key, started: call }, KEPT.jobs, (job) => job.key === key);
  if (started.length > 0) addStep(state, call, id, { outcome: 'unknown', gist: 'Went on in the background' });
  foldJobs(state, result);
}

const JOB_OUTCOMES = { ok: 'ok', error: 'error', stopped: 'interrupted' } as const;

/** A job that ends is a call whose result has come at last. */
export function foldJobs(
  state: FullState,
  { id, at, jobs = [] }: { id: string; at: string; jobs?: JobChange[] },
): void {
  for (const { key, status, output = '' } of jobs) {
    const job = state.jobs.find((other) => other.key === key);
    if (!job || status === 'running') continue;
    state.jobs = state.jobs.filter((other) => other !== job);
    finish(state, { ...job.started, step: state.stepCount }, { id, outcome: JOB_OUTCOMES[status], text: output }, at);
  }
}

/** Takes back the last step, which turned out to be the harness's way to set tasks, a plan or an answer. */
export function dropBookkeeping({ steps }: FullState): void {
  if (steps.at(-1)?.isPlain) steps.pop();
}

function finish(state: FullState, call: OpenCall, ending: Ending, at: string): void {
  const { action } = call;
  const went =
    action?.type === 'command' ? foldRun(state, call, action.command, ending) : foldTool(state, call, ending, at);
  if (call.agent) return;
  addStep(state, call, ending.id, went);
  noteOutput(state, call, ending.text);
}

function addStep(state: FullState, call: OpenCall, id: string, went: Went): void {
  const step: Step = {
    id,
    turn: state.promptCount,
    step: call.step ?? state.stepCount,
    subject: describeCall(call),
    ...went,
  };
  if (!call.action) step.isPlain = true;
  else if (call.action.type === 'command' && call.action.byUser) step.byUser = true;
  // Of several polls in a row, the last has the news.
  const isPoll = (other: Step) =>
    step.isPlain === true && other === state.steps.at(-1) && other.subject === step.subject;
  remember(state.steps, step, KEPT.steps, isPoll);
}

function foldTool(state: FullState, call: OpenCall, ending: Ending, at: string): Went {
  const { text } = ending;
  const type = call.action?.type;
  const outcome = type === 'agent' && text.startsWith('API Error') ? 'error' : ending.outcome;
  if (outcome === 'ok') recordSuccess(state, call, ending, at);
  if (call.agent) return { outcome, gist: '' };
  if (outcome === 'ok') clearByTool(state, call);
  // A file that could not be read is a wrong guess, not a problem left to solve.
  else if (outcome === 'error' && type !== 'read') recordFailure(state, state.errors, call, ending);
  else if (outcome === 'denied') recordFailure(state, state.blocked, call, ending);

  if (outcome === 'ok' && type === 'edit') return { outcome, gist: call.detail ?? '' };
  const saysNothing = outcome === 'ok' ? type === 'read' || type === 'skill' || type === 'agent' : outcome !== 'error';
  return { outcome, gist: saysNothing ? '' : outline(linesOf(text), GIST_BYTES) };
}

function recordSuccess(state: FullState, call: OpenCall, { id, text }: Ending, at: string): void {
  const { action, tool } = call;
  const turn = state.promptCount;
  switch (action?.type) {
    case 'read':
    case 'edit':
      for (const path of action.paths) touchFile(state, path, call, at);
      if (action.type === 'read') break;
      // What is edited after a stash is the new work.
      delete state.stashedIn;
      for (const check of state.checks) check.editsSince++;
      if (!call.agent) recordAttempt(state, action.paths);
      break;
    case 'skill':
      remember(state.skills, action.name, KEPT.names);
      break;
    case 'agent': {
      const report = clip(withoutBoilerplate(text), KEPT.reportBytes);
      remember(state.agents, { id, name: action.name, task: oneLine(action.task, 160), report, turn }, KEPT.names);
      delete state.agents.at(-9)?.report;
      break;
    }
    case 'mcp':
      remember(state.mcpServers, action.server, KEPT.names);
      if (isLastingTool(tool))
        remember(state.lasting, { id, turn, operation: tool, summary: describeMade(call.detail, text) }, KEPT.names);
      break;
  }
}
