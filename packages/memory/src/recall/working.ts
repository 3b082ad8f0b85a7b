import type { StoredEvent } from '@carryon/core';
import { type Invocation, invocationsIn, judgeRun } from '@carryon/core/internal';
import type { Archive } from '../archive.ts';
import { episodesFrom } from '../work/episodes.ts';
import { hasId, isSameCommand, leadOf } from '../work/forms.ts';
import { findEvents, visibleSession } from '../work/lookup.ts';
import { resultOf, runOf } from '../work/steps.ts';
import { type Asker, isRejected, recalledInto, rejectedIn } from './context.ts';

const CALLS_READ = 400;
const FAILURES_TRIED = 8;

/** A command that did what another has never managed to. */
export interface WorkingCommand {
  /** The result in which the other failed. This one follows it. */
  id: string;
  at: string;
  command: string;
}

/** The calls in which a program failed, the latest first, or none if it has ever worked. */
async function unbrokenFailures(archive: Archive, project: string, program: Invocation): Promise<StoredEvent[]> {
  const isIt = (other?: Invocation) => other !== undefined && isSameCommand(program, other);
  const words = hasId(program) ? leadOf(program) : program.text;
  const failed: StoredEvent[] = [];
  for (const call of await findEvents(archive, { project }, { kind: 'call', words, limit: CALLS_READ })) {
    if (call.action?.type !== 'command' || !invocationsIn(call.action.command).some(isIt)) continue;
    const result = await resultOf(archive.store, call);
    const run = result && runOf(call, result);
    // With its errors thrown away and its status hidden, a run proves nothing.
    if (run?.passed.some((each) => isIt(each) && !(each.piped && run.command.includes('2>/dev/null')))) return [];
    if (isIt(run?.culprit)) failed.push(call);
  }
  return failed;
}

/**
 * If `command` has just failed, as it has every time that the project ran it, what worked in its place with no file
 * changed. It is given once.
 */
export async function findWorkingCommand(
  archive: Archive,
  { command, output }: { command: string; output: string },
  { place, sessionId, agent }: Asker,
): Promise<WorkingCommand | undefined> {
  const { culprit } = judgeRun(command, 'error', output);
  const failed = culprit ? await unbrokenFailures(archive, place.project, culprit) : [];
  const elsewhere = failed.filter((call) => call.sessionId !== sessionId).slice(0, FAILURES_TRIED);
  if (elsewhere.length === 0) return undefined;
  const [mask, told] = [await archive.maskOf(place), await recalledInto(archive.store, { sessionId, agent })];
  const rejected = await rejectedIn(archive, place.project);
  for (const call of elsewhere) {
    const episode = (await episodesFrom(archive.store, call, mask)).find(({ success }) => success);
    const worked = episode?.success?.step.run?.command;
    if (!worked || episode.done.some(({ run }) => !run) || !(await visibleSession(archive, call.sessionId))) continue;
    if (isRejected(rejected, episode)) continue;
    const { id, at } = episode.failure.result;
    return told.has(id) ? undefined : { id, at, command: mask(worked) };
  }
  return undefined;
}
