import { describeCall } from '../fold/describe.ts';
import { CONFLICT } from '../fold/lasting.ts';
import { openTasks } from '../fold/tasks.ts';
import type { Outcome } from '../models/event.ts';
import type { Handoff } from '../models/handoff.ts';
import type { Failure, Prompt, SessionState } from '../models/state.ts';
import { timestampOf } from '../time.ts';
import { isWindowsPath } from '../windows.ts';
import type { Chain, Drift } from './drift.ts';

/** What a baton is made from. A stored handoff will do, and so will a bare state. */
export interface BatonSource extends Pick<Handoff, 'state'>, Partial<Omit<Handoff, 'state'>> {
  drift?: Drift;
  chain?: Chain;
  activePlan?: ActivePlan;
}

/** The plan that a worktree is at work on. Unlike the harness's own, it is kept in files and spans sessions. */
export interface ActivePlan {
  id: string;
  title: string;
  /** Such as `2/5`. */
  progress: string;
  /** Those that are not done, the ones in progress first. */
  steps: string[];
  /** The latest handoff note. */
  note?: string;
}

/** Every prompt that the state still holds, in the order typed. */
export function typedPrompts({ prompts, goal, request }: SessionState): Prompt[] {
  const all = [...prompts.slice(0, 1), goal, request].filter((prompt) => prompt !== undefined);
  const later = prompts.slice(1);
  const kept = new Set(later.map(({ id }) => id));
  const earlier = all.filter(({ id }, index) => !kept.has(id) && all.findIndex((other) => other.id === id) === index);
  return [...earlier, ...later];
}

/** Drops the session's folder from paths in `text`: it is shorter, and still right after the folder has moved. */
export function relative(text: string, cwd: string | undefined): string {
  if (!cwd || cwd.length < 2) return text;
  const exact = cwd.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  const [folder, flags] = isWindowsPath(cwd) ? [exact.replace(/\\\\|\//g, '[\\\\/]'), 'gi'] : [exact, 'g'];
  return text
    .replace(new RegExp(`^cd "?${folder}"? && `, flags), '')
    .replace(new RegExp(`(?<=^|[\\s"'(=\`])${folder}[\\\\/](?=[^\\s"'])`, flags), '');
}

/** Paths of the files that were edited, or else only read, the latest first. */
export function filePaths({ state, cwd }: BatonSource, which: 'edited' | 'read'): string[] {
  return state.files
    .filter(({ edits }) => edits > 0 === (which === 'edited'))
    .reverse()
    .sort((a, b) => Date.parse(b.at) - Date.parse(a.at))
    .map(({ path }) => relative(path, cwd));
}

const TASK_LABELS = { blocked: 'blocked', active: 'in progress', pending: 'to do', done: 'done' };

export function taskLines(state: SessionState): string[] {
  return openTasks(state).map(({ status, title }) => `[${TASK_LABELS[status]}] ${title}`);
}

export function activePlanLines({ activePlan }: BatonSource, hasCommands: boolean): string[] {
  if (!activePlan) return [];
  const { id, title, progress, steps, note } = activePlan;
  return [
    `${hasCommands ? 'carryon plan show ' : ''}${id} (${progress} done): ${title}`,
    ...(note ? [`Last note: ${note}`] : []),
    ...steps,
  ];
}

/** After this many further calls, the agent has found its way round a slip. */
const SLIP_STEPS = 6;
/** A check that failed this many turns and calls ago, and was never run again, is no longer what the work is about. */
const STALE = { turns: 5, steps: 60, edits: 25 };

/** Whether so much has been edited since a check failed that the failure says nothing. */
export function isStale({ outcome, editsSince }: { outcome: Outcome; editsSince: number }): boolean {
  return outcome !== 'ok' && editsSince > STALE.edits;
}

/** Whether a failure is a merge or rebase that has stopped halfway. A stash's conflict has no such state to end. */
export function isConflict({ signature, message }: Failure): boolean {
  return signature[0] === 'git' && !signature.includes('stash') && CONFLICT.test(message);
}

/** Failures still worth a successor's attention, the latest first. */
export function openErrors({ errors, promptCount, stepCount = 0 }: SessionState): Failure[] {
  const matters = (failure: Failure) => {
    const { isCommand, signature, check, runs = 1, turn, step } = failure;
    const [turns, steps] = [promptCount - turn, stepCount - (step ?? stepCount)];
    if (isConflict(failure)) return turns < STALE.turns || steps < STALE.steps;
    // An edit that missed once is in the last steps, and is no problem of the work's.
    if (!isCommand && signature[0] === 'edit' && runs === 1) return turns === 0 && steps === 0;
    if (!check && runs > 1) return turns < 2 || steps < SLIP_STEPS * 2;
    if (check || (isCommand && step === undefined)) return turns < STALE.turns || steps < STALE.steps;
    return isCommand ? turns < 2 && steps < SLIP_STEPS * 2 : turns === 0 && steps < SLIP_STEPS;
  };
  return errors.filter((failure) => !failure.cleared && !failure.passedOver && matters(failure)).reverse();
}

/** What was under way when the record ends, so nobody knows how it came out. */
export function unfinishedCalls({ state, cwd }: BatonSource): string[] {
  const { openCalls, jobs = [], stepCount = 0 } = state;
  const waiting = openCalls.filter(({ agent, step = stepCount }) => !agent && stepCount - step < SLIP_STEPS * 3);
  return [
    ...waiting.map(
      (call) =>
        `Still running when this record ends, so check. No result is on record for: ${relative(describeCall(call), cwd)}`,
    ),
    ...jobs.map(
      ({ key, started }) => `Still running in the background, as ${key}: ${relative(describeCall(started), cwd)}`,
    ),
  ];
}

/** A time to the minute, which is all that a reader needs. */
export function minute(timestamp: string): string {
  return `${(timestampOf(timestamp) ?? timestamp).slice(0, 16).replace('T', ' ')} UTC`;
}

/** What must not be done twice, under its name unless its summary has that already. */
export function describeLasting({ operation, summary }: { operation: string; summary: string }): string {
  return operation.split(', ').every((name) => summary.includes(name)) ? summary : `${operation}: ${summary}`;
}
