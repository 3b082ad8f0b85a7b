import { describeCall } from '../fold/calls.ts';
import { openTasks } from '../fold/tasks.ts';
import type { Handoff } from '../models/handoff.ts';
import type { Failure, Prompt, SessionState } from '../models/state.ts';
import { clip } from '../text.ts';
import type { Chain, Drift } from './drift.ts';
import type { Item } from './layout.ts';
import { quoted } from './markup.ts';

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

/** One line of stored text. With an `id`, a cut says how to fetch the whole. */
export function line(text: string, id?: string): Item {
  const flat = quoted(text).replace(/\s*\n\s*/g, ' ');
  return { id, render: (bytes) => clip(flat, bytes, id ? ` [… carryon show ${quoted(id)}] ` : '…') };
}

/** Every prompt that the state still holds, in the order typed. */
export function typedPrompts({ prompts, goal, request }: SessionState): Prompt[] {
  const all = [...prompts.slice(0, 1), goal, request].filter((prompt) => prompt !== undefined);
  const later = prompts.slice(1);
  const kept = new Set(later.map(({ id }) => id));
  return [...new Map([...all.filter(({ id }) => !kept.has(id)), ...later].map((each) => [each.id, each])).values()];
}

/** Drops the session's folder from paths in `text`: it is shorter, and still right after the folder has moved. */
export function relative(text: string, cwd: string | undefined): string {
  if (!cwd || cwd.length < 2) return text;
  return [`${cwd}/`, `${cwd}\\`].reduce(
    (result, folder) =>
      (result.startsWith(folder) ? result.slice(folder.length) : result).replaceAll(` ${folder}`, ' '),
    text,
  );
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

export function activePlanLines({ activePlan }: BatonSource): string[] {
  if (!activePlan) return [];
  const { id, title, progress, steps, note } = activePlan;
  return [`carryon plan show ${id} (${progress} done): ${title}`, ...(note ? [`Last note: ${note}`] : []), ...steps];
}

/** Failures still worth a successor's attention, the latest first. A tool that slipped in an earlier turn is not. */
export function openErrors({ errors, promptCount }: SessionState): Failure[] {
  return errors.filter(({ cleared, isCommand, turn }) => !cleared && (isCommand || turn === promptCount)).reverse();
}

/** Calls that were under way when the record ends, so nobody knows whether they took effect. */
export function unfinishedCalls({ state, cwd }: BatonSource): string[] {
  return state.openCalls.filter((call) => !call.agent).map((call) => relative(describeCall(call), cwd));
}

/** A time to the minute, which is all that a reader needs. */
export function minute(timestamp: string): string {
  return `${timestamp.slice(0, 16).replace('T', ' ')} UTC`;
}
