import type { Outcome } from '../models/event.ts';
import { checkKind, isPath, onlyLooks, onlyRehearses, signatureOf } from './commands.ts';
import { lastingOperation } from './lasting.ts';
import { linesOf, saysFailed, saysWrongFolder, showsFault, tellsOfProblem } from './outputs.ts';
import { echoedStatuses, followStash, foundNothing, isInDoubt } from './proof.ts';
import { type Invocation, invocationsIn } from './shell.ts';

/** What came of a command line. */
export interface Verdict {
  /** `missed` is a search that found nothing or a run from the wrong folder, which says nothing of the work. */
  result: 'passed' | 'failed' | 'missed' | 'unknown';
  /** The programs that are known to have succeeded at their real work, which a dry run or a run on stashed work has not. */
  passed: Invocation[];
  /** Those whose status was hidden, and whose output does not show that they did their work. */
  doubted: Invocation[];
  /** The one most likely to have failed. */
  culprit?: Invocation;
  lines: string[];
  /** Whether the work is in git's stash after it. */
  isStashed: boolean;
}

/**
 * Judges a run by its output as well as its exit status, which a pipe or a later command may have hidden. `wasStashed`
 * is the `isStashed` of the run before, unless an edit or a prompt has come between.
 */
export function judgeRun(command: string, outcome: Outcome, output: string, wasStashed = false): Verdict {
  const lines = linesOf(output);
  const all = invocationsIn(command);
  const acting = all.filter((each) => !onlyLooks(each));
  const checks = acting.filter(checkKind);
  if (outcome === 'denied' || outcome === 'interrupted')
    return { result: 'unknown', passed: [], doubted: [], lines, isStashed: wasStashed };

  const statuses = echoedStatuses(all, lines);
  const isHidden = (each: Invocation) => !statuses.has(each) && (each.piped || !each.deciding || outcome === 'unknown');
  const doubted: Invocation[] = [];
  for (const [index, each] of all.entries()) {
    const previous = all[index - 1];
    const mayNotHaveRun = each.chained && previous && doubted.includes(previous) && lastingOperation(previous);
    if (isHidden(each) && (mayNotHaveRun || isInDoubt(each, command, lines))) doubted.push(each);
  }
  const { withoutWork, isStashed } = followStash(all, lines, wasStashed);
  const proves = (each: Invocation) => !doubted.includes(each) && !withoutWork.includes(each) && !onlyRehearses(each);
  const verdict = (result: Verdict['result'], passed: Invocation[] = []) => ({
    result,
    passed: passed.filter(proves),
    doubted,
    lines,
    isStashed,
  });
  if (acting.length === 0) return outcome === 'error' ? verdict('missed') : verdict('passed', all);

  // What `cat` or `git log` printed beside it may speak of any error.
  const isOwnOutput =
    checks.length > 0 || all.every((each) => !onlyLooks(each) || /^(?:echo|true)$/.test(each.argv[0] ?? ''));
  const isShown =
    (checks.length > 0 && saysFailed(lines)) || (isOwnOutput && acting.some(isHidden) && showsFault(lines));
  const echoed = acting.findLast((each) => statuses.get(each));
  const paths = acting.flatMap((each) => signatureOf(each).slice(1).filter(isPath)).filter(({ length }) => length > 3);
  if ((outcome === 'error' || echoed || acting.some(isHidden)) && saysWrongFolder(lines, paths))
    return verdict('missed');
  if (echoed || isShown || (outcome === 'error' && !isFruitlessSearch(all, lines))) {
    const culprit = echoed ?? blame(checks, lines) ?? acting.at(-1);
    // A check that fails without the work is no fault of the work's.
    if (culprit && checkKind(culprit) && withoutWork.includes(culprit)) return verdict('failed');
    const before = checks.filter((check) => culprit && all.indexOf(check) < all.indexOf(culprit) && check.deciding);
    return {
      ...verdict(
        'failed',
        before.filter(({ piped }) => !piped),
      ),
      culprit,
    };
  }
  if (outcome === 'error') return verdict('missed');
  // With its status hidden and nothing printed, a program that was not even piped may have done anything.
  const ran = acting.filter(({ deciding }) => deciding || lines.length > 0);
  return verdict(outcome === 'ok' ? 'passed' : 'unknown', ran);
}

/** Whether the status is that of a `grep` at the line's end, as in `npm test | grep FAIL`. */
function isFruitlessSearch(all: Invocation[], lines: string[]): boolean {
  const last = all.at(-1);
  return last !== undefined && (last.piped || onlyLooks(last)) && foundNothing(lines);
}

/** Of several checks in one line, the one that a line about a problem names, or else the last. */
function blame(checks: Invocation[], lines: string[]): Invocation | undefined {
  const problems = lines.filter(tellsOfProblem).slice(-3);
  const isNamed = (check: Invocation) => problems.some((line) => line.includes(`[${checkKind(check)}`));
  return checks.find(isNamed) ?? checks.at(-1);
}
