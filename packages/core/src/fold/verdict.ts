import type { Outcome } from '../models/event.ts';
import { checkKind, isPath, onlyLooks, signatureOf } from './commands.ts';
import { linesOf, passingLine, saysFailed, saysWrongFolder, showsFault, tellsOfProblem } from './outputs.ts';
import { type Invocation, invocationsIn } from './shell.ts';

/** What came of a command line. */
export interface Verdict {
  /** `missed` is a search that found nothing or a run from the wrong folder, which says nothing of the work. */
  result: 'passed' | 'failed' | 'missed' | 'unknown';
  /** The programs that are known to have succeeded. */
  passed: Invocation[];
  /** The one most likely to have failed. */
  culprit?: Invocation;
  lines: string[];
}

/** Judges a run by its output as well as its exit status, which a pipe or a later command may have hidden. */
export function judgeRun(command: string, outcome: Outcome, output: string): Verdict {
  const lines = linesOf(output);
  const all = invocationsIn(command);
  const acting = all.filter((each) => !onlyLooks(each));
  const checks = acting.filter(checkKind);
  const verdict = (result: Verdict['result'], passed: Invocation[] = []) => ({ result, passed, lines });
  if (outcome === 'denied' || outcome === 'interrupted') return verdict('unknown');
  if (acting.length === 0) return outcome === 'error' ? verdict('missed') : verdict('passed', all);

  const isHidden = ({ piped, deciding }: Invocation) => piped || !deciding || outcome === 'unknown';
  // What `cat` or `git log` printed beside it may speak of any error.
  const isOwnOutput = checks.length > 0 || all.every((each) => !onlyLooks(each) || each.argv[0] === 'echo');
  const isShown =
    (checks.length > 0 && saysFailed(lines)) || (isOwnOutput && acting.some(isHidden) && showsFault(lines));
  const paths = acting.flatMap((each) => signatureOf(each).slice(1).filter(isPath)).filter(({ length }) => length > 3);
  if ((outcome === 'error' || acting.some(isHidden)) && saysWrongFolder(lines, paths)) return verdict('missed');
  if (isShown || (outcome === 'error' && !isFruitlessSearch(all, lines))) {
    const culprit = blame(checks, lines) ?? acting.at(-1);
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
  // Tests that pass say so. If that part of their output was cut off, nothing is known.
  const isUnproven = (each: Invocation) =>
    isHidden(each) && checkKind(each) === 'test' && lines.length > 0 && !passingLine(lines);
  const passed = ran.filter((each) => !isUnproven(each));
  return verdict(outcome === 'ok' ? 'passed' : 'unknown', passed);
}

/** Whether the status is that of a `grep` at the line's end, as in `npm test | grep FAIL`. */
function isFruitlessSearch(all: Invocation[], lines: string[]): boolean {
  const last = all.at(-1);
  if (!last || !(last.piped || onlyLooks(last))) return false;
  return lines.every((line) => /^Exit code 1$|exited with code 1$|^\(no output\)$/.test(line));
}

/** Of several checks in one line, the one that a line about a problem names, or else the last. */
function blame(checks: Invocation[], lines: string[]): Invocation | undefined {
  const problems = lines.filter(tellsOfProblem).slice(-3);
  const isNamed = (check: Invocation) => problems.some((line) => line.includes(`[${checkKind(check)}`));
  return checks.find(isNamed) ?? checks.at(-1);
}
