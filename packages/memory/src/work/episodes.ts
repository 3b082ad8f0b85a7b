import type { StoredEvent } from '@carryon/core';
import {
  checkKind,
  covers,
  type Invocation,
  invocationsIn,
  isSuiteOf,
  onlyLooks,
  passingLine,
  signatureOf,
} from '@carryon/core/internal';
import type { GuardedStore, Mask } from '../archive.ts';
import { isOwnCall } from '../own-calls.ts';
import { type Fault, faultsIn } from './faults.ts';
import { isRespelling } from './forms.ts';
import { type Step, type Stored, stepsIn } from './steps.ts';

/** How many events after a failure a success may come. Later than that, it has other causes. */
const EVENTS_AHEAD = 120;

/** A fault from when a session met it to when it got past it, or went on to something else. */
export interface Episode {
  fault: Fault;
  /** The last run that showed it. What was tried before that did not help. */
  failure: Step;
  culprit: Invocation;
  /** How many runs showed it. */
  runs: number;
  /** The edits and the commands that changed something, since that run. */
  done: Step[];
  /** The run that showed it to be gone, and the program in it that did. */
  success?: { step: Step; invocation: Invocation };
}

/** The same check or a wider one, or the same job under another program, as `python3 x.py` after `python x.py`. */
function isRetry(passed: Invocation, failed: Invocation, wasMissing: boolean): boolean {
  const [now, then] = [signatureOf(passed), signatureOf(failed)];
  if (onlyLooks(passed) || passed.argv.some((word) => /^--(?:help|version)$/.test(word))) return false;
  if (covers(now, then) || isSuiteOf(now, then) || isRespelling(passed, failed)) return true;
  const operands = then.slice(1);
  if (operands.length > 0 && now[0] !== then[0] && now.slice(-operands.length).join() === operands.join()) return true;
  return wasMissing && checkKind(failed) !== undefined && checkKind(passed) === checkKind(failed);
}

const NOT_THERE = /command not found|not recognized as|missing script|no rule to make|no task|unknown command/i;

function changesSomething({ call, result, run }: Step): boolean {
  if (!run) return call.action?.type === 'edit' && result.outcome === 'ok';
  if (run.result === 'failed' || run.result === 'missed' || result.outcome === 'denied' || isOwnCall(run)) return false;
  const onlyChecks = (each: Invocation) => {
    const kind = checkKind(each);
    // A build may make what was missing, but one that is piped to a filter was run for its messages.
    if (kind === 'build') return each.piped;
    return kind === 'format' ? each.argv.some((word) => word.startsWith('--check')) : kind !== undefined;
  };
  const acts = (each: Invocation) =>
    onlyLooks(each) ? each.argv[0] === 'sed' && each.argv.includes('-i') : !onlyChecks(each);
  return /(?<![\d&=-])>(?!&| ?\/dev)/.test(run.command) || invocationsIn(run.command).some(acts);
}

/** Every fault that these steps met, as each comes to its end. */
export async function* episodesIn(steps: AsyncIterable<Step | Stored<'rewind'>>): AsyncGenerator<Episode> {
  const open = new Map<string, Episode>();
  for await (const step of steps) {
    for (const [key, episode] of open) {
      const isOver = 'kind' in step || step.result.position > episode.failure.result.position + EVENTS_AHEAD;
      if (!isOver) advance(episode, step);
      if (!isOver && !episode.success) continue;
      open.delete(key);
      yield episode;
    }
    if ('kind' in step || !step.run?.culprit) continue;
    const { culprit, lines } = step.run;
    const faults = faultsIn(lines);
    // A failure that says nothing particular is known only by its command.
    for (const fault of faults.length > 0 ? faults : [{ key: '', text: '' }]) {
      const key = fault.key || culprit.text;
      open.set(key, { fault, failure: step, culprit, runs: (open.get(key)?.runs ?? 0) + 1, done: [] });
    }
  }
  yield* open.values();
}

/** Whether a run's output went through a filter that may have dropped the fault, and does not say that it passed. */
function isFiltered({ run }: Step, { piped }: Invocation): boolean {
  return piped && /\|\s*(?:grep|rg|awk|sed)\b/.test(run?.command ?? '') && !passingLine(run?.lines ?? []);
}

function advance(episode: Episode, step: Step): void {
  const wasMissing = episode.failure.run?.lines.slice(0, 5).some((line) => NOT_THERE.test(line)) ?? false;
  const invocation = step.run?.passed.find((each) => isRetry(each, episode.culprit, wasMissing));
  if (invocation && !isFiltered(step, invocation)) episode.success = { step, invocation };
  else if (changesSomething(step)) episode.done.push(step);
}

/**
 * What became of the faults of the run that `call` began. One that a later run showed again is left out, unless it is
 * `followed` through the further attempts.
 */
export async function episodesFrom(
  store: GuardedStore,
  call: StoredEvent,
  mask: Mask,
  followed: Fault[] = [],
): Promise<Episode[]> {
  const limit = followed.length > 0 ? 3 * EVENTS_AHEAD : EVENTS_AHEAD + 2;
  const events = await store.events(call.sessionId, { after: call.position - 1, limit });
  const found = new Map<string, Episode>();
  for await (const episode of episodesIn(stepsIn([events], mask))) {
    const { key } = episode.fault;
    const isWanted = episode.failure.call.id === call.id || followed.some((fault) => fault.key === key);
    if (isWanted && !found.has(key)) found.set(key, episode);
  }
  return [...found.values()];
}
