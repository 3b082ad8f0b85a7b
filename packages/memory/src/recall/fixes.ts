import type { Place, StoredEvent } from '@carryon/core';
import { type Invocation, invocationsIn, judgeRun, linesOf } from '@carryon/core/internal';
import type { Archive, Mask } from '../archive.ts';
import { fixOf, type KnownFix } from '../views/fixes.ts';
import { type Episode, EVENTS_AHEAD, episodesIn } from '../work/episodes.ts';
import { faultsIn } from '../work/faults.ts';
import { findEvents, visibleSession } from '../work/lookup.ts';
import { resultOf, runOf, stepsIn } from '../work/steps.ts';
import { recalledInto } from './context.ts';

/** How many events the index is asked for, and how many earlier failures among them are looked into. */
const CANDIDATES = 40;
const FAILURES_TRIED = 8;
const FAULTS_TRIED = 3;

interface Asker {
  place: Place;
  sessionId: string;
}

/** What became of the faults of the run that `call` began. */
async function episodesFrom({ store }: Archive, call: StoredEvent, mask: Mask): Promise<Episode[]> {
  const events = await store.events(call.sessionId, { after: call.position - 1, limit: EVENTS_AHEAD + 2 });
  const found: Episode[] = [];
  for await (const episode of episodesIn(stepsIn([events], mask)))
    if (episode.failure.call.id === call.id) found.push(episode);
  return found;
}

/** The latest time that another session of the project met an error in `output` and got past it. It is given once. */
export async function findKnownFix(
  archive: Archive,
  output: string,
  { place, sessionId }: Asker,
): Promise<KnownFix | undefined> {
  const { store } = archive;
  const mask = await archive.maskOf(place);
  for (const { key, isLocated } of faultsIn(linesOf(output)).slice(0, FAULTS_TRIED)) {
    const results = await findEvents(
      archive,
      { project: place.project },
      { kind: 'result', words: key, limit: CANDIDATES },
    );
    const failures = results
      .filter(
        (result) => result.sessionId !== sessionId && faultsIn(linesOf(result.text)).some((each) => each.key === key),
      )
      .slice(0, FAILURES_TRIED);
    if (failures.length === 0) continue;
    const told = await recalledInto(store, sessionId);
    if (failures.some(({ id }) => told.has(id))) return undefined;
    for (const failure of failures) {
      const [call] = await store.findEvents(failure.call, 1);
      const episode = call && (await episodesFrom(archive, call, mask)).find(({ fault }) => fault.key === key);
      const session = episode && (await visibleSession(archive, failure.sessionId));
      const fix = session && fixOf(episode, session, mask);
      // Whoever is told by a compiler or a linter where an error is needs no telling that an edit mends it.
      if (fix && !(isLocated && fix.files.length > 0)) return fix;
    }
  }
  return undefined;
}

/** A command that did what another has never managed to. */
export interface WorkingCommand {
  /** The result in which the other failed. This one follows it. */
  id: string;
  at: string;
  command: string;
  /** How often the other has failed. */
  failures: number;
}

const isSame = (a: Invocation, b: Invocation) => a.text === b.text && a.folder === b.folder;

/**
 * If `command` has just failed, as it has every time that the project ran it, what worked in its place with no file
 * changed. It is given once.
 */
export async function findWorkingCommand(
  archive: Archive,
  { command, output }: { command: string; output: string },
  { place, sessionId }: Asker,
): Promise<WorkingCommand | undefined> {
  const { store } = archive;
  const { culprit } = judgeRun(command, 'error', output);
  if (!culprit) return undefined;
  const calls = await findEvents(
    archive,
    { project: place.project },
    { kind: 'call', words: culprit.text, limit: 10 * CANDIDATES },
  );
  const failed: StoredEvent[] = [];
  for (const call of calls) {
    if (call.action?.type !== 'command' || !invocationsIn(call.action.command).some((each) => isSame(each, culprit)))
      continue;
    const result = await resultOf(store, call);
    const run = result && runOf(call, result);
    if (run?.passed.some((each) => isSame(each, culprit))) return undefined;
    if (run?.culprit && isSame(run.culprit, culprit)) failed.push(call);
  }
  const mask = await archive.maskOf(place);
  const told = failed.length > 0 ? await recalledInto(store, sessionId) : new Set();
  for (const call of failed.filter((each) => each.sessionId !== sessionId).slice(0, FAILURES_TRIED)) {
    const {
      success,
      done = [],
      failure,
    } = (await episodesFrom(archive, call, mask)).find((each) => each.success) ?? {};
    if (
      !failure ||
      !success?.step.run ||
      done.some(({ run }) => !run) ||
      !(await visibleSession(archive, call.sessionId))
    )
      continue;
    const { id, at } = failure.result;
    if (told.has(id)) return undefined;
    return { id, at, command: mask(success.step.run.command), failures: failed.length };
  }
  return undefined;
}
