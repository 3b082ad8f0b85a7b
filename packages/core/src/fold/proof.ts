/** What a run shows of a program whose exit status was hidden, or which ran without the work that it seems to judge. */
import { checkKind } from './commands.ts';
import { gitArguments, lastingOperation, REPORT, reportedCommit } from './lasting.ts';
import { passingLine, tellsOfProblem } from './outputs.ts';
import type { Invocation } from './shell.ts';

const STATUS = /\$\?|\$\{(?:PIPESTATUS\[0\]|pipestatus\[1\])\}/;
const NO_OUTPUT = /^Exit code 1$|exited with code 1$|^\(.*no output\)$/;
/** A line of `git log --oneline`, and its subject. */
const LOGGED = /^[0-9a-f]{7,} (?:\(.*?\) )?(.+)/;
const REFUSAL =
  /(?:^|[\s[])(?:error|fatal|failed|denied|rejected|refused|aborting|already exists|not found|cannot|could not|unable to)(?:[\s:.\]]|$)/i;

/** Whether a run printed nothing, or only that it counted nothing. */
export const foundNothing = (lines: string[]) => lines.every((line) => line === '0' || NO_OUTPUT.test(line));

/** The exit statuses that a line printed itself, as `npm test; echo "exit: $?"` does. */
export function echoedStatuses(all: Invocation[], lines: string[]): Map<Invocation, number> {
  const statuses = new Map<Invocation, number>();
  const unread = [...lines];
  for (const [index, { argv }] of [...all.entries()].reverse()) {
    const [program, echoed] = [all[index - 1], argv.slice(1).join(' ').trim()];
    const [before = '', after] = echoed.split(STATUS);
    if (argv[0] !== 'echo' || !program || after === undefined) continue;
    const middleOf = (line: string) => line.slice(before.length, line.length - after.length);
    const at = unread.findLastIndex(
      (line) => line.startsWith(before) && line.endsWith(after) && /^\d{1,3}$/.test(middleOf(line)),
    );
    const [line] = at < 0 ? [] : unread.splice(at);
    // After a pipe, `$?` is the filter's.
    if (line && !(program.piped && echoed.includes('$?'))) statuses.set(program, Number(middleOf(line)));
  }
  return statuses;
}

/** Whether the output leaves it open that a program with a hidden status did its work. */
export function isInDoubt(invocation: Invocation, command: string, lines: string[]): boolean {
  const operation = lastingOperation(invocation);
  if (operation === 'git commit') return !foundNothing(lines) && !showsCommit(command, lines);
  if (operation) return wasRefused(operation, lines);
  const kind = checkKind(invocation);
  if (!kind || passingLine(lines)) return false;
  const sieves = invocation.filters.filter((argv) => /^(?:e?grep|rg|wc)$/.test(argv[0] ?? '') && !argv.includes('-v'));
  // What a search lets through proves something only if it sought errors and found none.
  if (sieves.length > 0) return !foundNothing(lines) || !tellsOfProblem(sieves.flat().join(' '));
  // Tests that pass say so. If that part of their output was cut off, nothing is known.
  return kind === 'test' && lines.length > 0;
}

/** A hook may refuse a commit in any words, so one that was made must be seen. */
function showsCommit(command: string, lines: string[]): boolean {
  const isLogged = (line: string) =>
    command.split(/["'\n;&]|-[a-z]*m /).some((part) => part.trim() === LOGGED.exec(line)?.[1]);
  return (
    reportedCommit(lines) !== undefined ||
    lines.some((line) => /^\d+ files? changed|^create mode /.test(line) || isLogged(line))
  );
}

function wasRefused(operation: string, lines: string[]): boolean {
  const refusals = lines.filter((line) => REFUSAL.test(line) && !LOGGED.test(line) && !reportedCommit([line]));
  const isOwnReport = (line: string) =>
    REPORT.test(line) && (line.includes('->') ? operation === 'git push' : !operation.startsWith('git '));
  // A forge that refuses a second pull request gives the address of the first.
  return refusals.some((line) => line.includes('already exists')) || (refusals.length > 0 && !lines.some(isOwnReport));
}

/** The programs that ran while the work was in git's stash, and whether it is there still. */
export function followStash(all: Invocation[], lines: string[], wasStashed: boolean) {
  let isStashed = wasStashed;
  const withoutWork: Invocation[] = [];
  for (const invocation of all) {
    const [verb, action = 'push'] = gitArguments(invocation) ?? [];
    if (!verb && isStashed) withoutWork.push(invocation);
    if (verb !== 'stash') continue;
    if (/^(?:pop|apply|branch|drop|clear)$/.test(action)) isStashed = false;
    else if (/^(?:push$|save$|-)/.test(action) && !lines.includes('No local changes to save')) isStashed = true;
  }
  return { withoutWork, isStashed };
}
