import type { EventOf, Outcome } from '../models/event.ts';
import type { OpenCall, Step } from '../models/state.ts';
import { oneLine } from '../text.ts';
import { checkKind, covers, isSuiteOf, onlyRehearses, signatureOf } from './commands.ts';
import { clearByRun, recordFailure } from './failures.ts';
import { followGit, foreignFolder } from './files.ts';
import { CONFLICT, describeOperations, lastingOperation, MERGES, reportedCommit } from './lasting.ts';
import { diagnostic, outline, passingLine } from './outputs.ts';
import { remember } from './recent.ts';
import { type Invocation, invocationsIn } from './shell.ts';
import type { FullState } from './state.ts';
import { judgeRun, type Verdict } from './verdict.ts';

const KEPT = { commands: 50, checks: 16, lasting: 50 };
export const GIST_BYTES = 700;

export type Went = Pick<Step, 'outcome' | 'gist' | 'missed'>;
export type Ending = Pick<EventOf<'result'>, 'id' | 'outcome' | 'text'>;

/** Records what a finished command means for the work, and returns how it went. */
export function foldRun(state: FullState, call: OpenCall, line: string, ending: Ending): Went {
  const verdict = judgeRun(line, ending.outcome, ending.text, state.stashedIn === state.promptCount);
  if (verdict.isStashed) state.stashedIn = state.promptCount;
  else delete state.stashedIn;
  const { result, passed, culprit, lines } = verdict;
  const outcome: Outcome = result === 'failed' ? 'error' : result === 'missed' ? 'unknown' : ending.outcome;
  const done = tookEffect(line, ending, verdict);
  for (const invocation of done) followGit(state, invocation, lines);
  recordLasting(state, ending.id, done.filter(lastingOperation), lines);
  // A subagent's trials are its own affair, but what it commits is committed.
  if (call.agent) return { outcome, gist: '' };

  if (outcome === 'denied') recordFailure(state, state.blocked, call, ending, invocationsIn(line).at(-1));
  else {
    const command = oneLine(line, 140);
    const byUser = call.action?.type === 'command' && call.action.byUser;
    const run = { id: ending.id, command, outcome, turn: state.promptCount, ...(byUser && { byUser }) };
    remember(state.commands, run, KEPT.commands, (other) => other.command === command);
  }
  // A rehearsal answers only for earlier rehearsals.
  for (const rehearsal of done.filter(onlyRehearses)) {
    clearByRun(state, rehearsal);
    state.checks = state.checks.filter(({ signature }) => !covers(signatureOf(rehearsal), signature));
  }
  for (const invocation of passed) {
    clearByRun(state, invocation);
    recordCheck(
      state,
      invocation,
      'ok',
      invocation === passed.findLast(checkKind) && !culprit ? passingLine(lines) : '',
    );
  }
  if (culprit) {
    recordFailure(state, state.errors, call, ending, culprit);
    recordCheck(state, culprit, 'error', '');
    return { outcome, gist: diagnostic(lines, GIST_BYTES) };
  }
  if (result === 'missed') return { outcome, gist: outline(lines, GIST_BYTES), missed: true };
  // A file that was printed is a file that was read, and a server's echo of what it was sent tells nothing.
  const isEcho =
    done.every(({ argv }) => argv[0] === 'cat') || (done.some(lastingOperation) && lines[0]?.startsWith('{'));
  if (done.length > 0 && isEcho) return { outcome, gist: '' };
  return { outcome, gist: (passed.some(checkKind) && passingLine(lines)) || outline(lines, GIST_BYTES) };
}

/** The programs that did their work. In `git commit && git push` the commit stands although the push was refused. */
function tookEffect(line: string, { outcome }: Ending, { result, doubted, lines }: Verdict): Invocation[] {
  const all = invocationsIn(line);
  if (result === 'passed' || (result === 'unknown' && outcome === 'unknown'))
    return all.filter(({ text }) => !doubted.some((other) => other.text === text));
  if (lines.some((line) => CONFLICT.test(line)))
    return all.slice(0, all.findIndex((each) => MERGES.test(lastingOperation(each) ?? '')) + 1);
  return reportedCommit(lines)
    ? all.slice(0, all.findLastIndex((each) => lastingOperation(each) === 'git commit') + 1)
    : [];
}

function recordLasting(state: FullState, id: string, invocations: Invocation[], lines: string[]): void {
  if (invocations.length === 0) return;
  const operations = [...new Set(invocations.flatMap((each) => lastingOperation(each) ?? []))];
  const [elsewhere] = invocations.flatMap((each) => foreignFolder(state, each) ?? []);
  const summary = describeOperations(invocations, lines) + (elsewhere ? ` (in ${oneLine(elsewhere, 80)})` : '');
  remember(state.lasting, { id, turn: state.promptCount, operation: operations.join(', '), summary }, KEPT.lasting);
  const inGit = operations.flatMap((name) => (name.startsWith('git ') ? name.slice(4) : []));
  if (inGit.length > 0) remember(state.git, { id, operation: inGit.join(', '), summary }, KEPT.lasting);
}

function recordCheck(state: FullState, invocation: Invocation, outcome: Outcome, gist: string): void {
  const kind = checkKind(invocation);
  if (!kind) return;
  const signature = signatureOf(invocation);
  const command = oneLine(invocation.folder ? `cd ${invocation.folder} && ${invocation.text}` : invocation.text, 300);
  state.checks = state.checks.filter(
    (other) => !covers(signature, other.signature) && !isSuiteOf(signature, other.signature),
  );
  state.checks.push({ kind, command, signature, outcome, gist, editsSince: 0 });
  // Many narrow runs of the tests must not push out the one run of the linter.
  const crowded = state.checks.findIndex((check) => check.kind === kind);
  if (state.checks.length > KEPT.checks) state.checks.splice(crowded < KEPT.checks ? crowded : 0, 1);
}
