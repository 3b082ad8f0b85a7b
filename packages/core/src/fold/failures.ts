import type { EventOf } from '../models/event.ts';
import type { Failure, OpenCall } from '../models/state.ts';
import { clip } from '../text.ts';
import { checkKind, covers, isSuiteOf, signatureOf } from './commands.ts';
import { describeCall } from './describe.ts';
import { CONFLICT, endsConflict, lastingOperation } from './lasting.ts';
import { diagnostic, linesOf, namesPlace } from './outputs.ts';
import { remember } from './recent.ts';
import { type Invocation, invocationsIn } from './shell.ts';
import type { FullState } from './state.ts';

const KEPT = { failures: 30, tried: 8, messageBytes: 1000 };

function toolSignatures({ tool, action }: OpenCall): string[][] {
  return action && 'paths' in action ? action.paths.map((path) => [action.type, path]) : [[tool]];
}

/** `cd api` and `cd /shop/api` may be one folder, and a command with no `cd` may be anywhere. */
function maySharePlace(a: string | undefined, b: string | undefined): boolean {
  const name = (folder: string) => folder.split(/[\\/]/).findLast(Boolean);
  return a === undefined || b === undefined || name(a) === name(b);
}

/** `culprit` is the program that failed, if the call ran a command. */
export function recordFailure(
  state: FullState,
  list: Failure[],
  call: OpenCall,
  { id, text }: Pick<EventOf<'result'>, 'id' | 'text'>,
  culprit?: Invocation,
): void {
  const signature = culprit ? signatureOf(culprit) : (toolSignatures(call).at(-1) ?? []);
  const check = culprit && checkKind(culprit);
  const isSame = (other: Failure) =>
    other.signature.join(' ') === signature.join(' ') && maySharePlace(other.folder, culprit?.folder);
  // An agent that is after one fault runs its check now wider, now narrower.
  const isAkin = (other: Failure) =>
    isSame(other) || (check && (covers(other.signature, signature) || covers(signature, other.signature)));
  const before = list.findLast((other) => !other.cleared && isAkin(other));
  const failure: Failure = {
    id,
    isCommand: call.action?.type === 'command',
    subject: describeCall(call),
    message: diagnostic(linesOf(text), KEPT.messageBytes),
    signature,
    turn: state.promptCount,
    cleared: false,
    step: state.stepCount,
    runs: (before?.runs ?? 0) + 1,
    ...(check && { check }),
    ...(culprit?.folder && { folder: culprit.folder }),
    ...(before?.tried && { tried: before.tried }),
  };
  if (before) delete before.tried;
  remember(list, failure, KEPT.failures, isSame);
}

/** A run clears its own earlier failure, and those of narrower runs: `pytest` clears `pytest test_a.py`. */
export function clearByRun(state: FullState, passed: Invocation): void {
  const signature = signatureOf(passed);
  if (endsConflict(passed))
    clear(state, ({ signature: [program], message }) => program === 'git' && CONFLICT.test(message));
  clear(
    state,
    (failure) =>
      maySharePlace(failure.folder, passed.folder) &&
      (covers(signature, failure.signature) || isSuiteOf(signature, failure.signature)),
  );
}

export function clearByTool(state: FullState, call: OpenCall): void {
  const done = toolSignatures(call).map(String);
  clear(state, ({ signature }) => done.includes(String(signature)));
}

function clear(state: FullState, isCleared: (failure: Failure) => boolean): void {
  for (const failure of [...state.errors, ...state.blocked]) {
    if (failure.cleared || !isCleared(failure)) continue;
    failure.cleared = true;
    failure.message = clip(failure.message, 300);
    delete failure.tried;
  }
}

/** Counts an edit as an attempt on the latest command that has failed in this turn or the one before. */
export function recordAttempt(state: FullState, paths: string[]): void {
  const failure = state.errors.findLast(({ cleared, isCommand }) => isCommand && !cleared);
  if (!failure || failure.passedOver || failure.turn < state.promptCount - 1) return;
  failure.tried ??= [];
  const last = failure.tried.at(-1);
  const { text, step = 0 } = state.lastReply ?? {};
  const since = Math.max(failure.step ?? 0, last?.step ?? 0);
  const said = text && step >= since ? clip(text, 400) : undefined;
  if (!said && last && last.step > (failure.step ?? 0))
    last.paths = [...new Set([...last.paths, ...paths])].slice(0, 5);
  else remember(failure.tried, { step: state.stepCount, paths: paths.slice(0, 5), ...(said && { said }) }, KEPT.tried);
}

/**
 * A command that fails with no place in the code, and is followed with nothing changed by another trial, was a probe or
 * a test of the unhappy path. If it fails again it is a problem after all.
 */
export function passOver(state: FullState, next: string): void {
  const failure = state.errors.at(-1);
  if (!failure?.isCommand || failure.cleared || failure.check || failure.tried || failure.runs !== 1) return;
  if (namesPlace(failure.message) || invocationsIn(failure.subject).some(lastingOperation)) return;
  const isOwnProgram = (each: Invocation) => each.argv[0] === failure.signature[0];
  if (invocationsIn(next).some((each) => isOwnProgram(each) || checkKind(each))) failure.passedOver = true;
}
