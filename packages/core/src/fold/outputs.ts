/** Reading what programs print. Tools report in English, whoever runs them. */
import { byteLength, clip, oneLine, printable } from '../text.ts';

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'));

const FRAMES_KEPT = 5;

const PROBLEM = /error|fail|fatal|panic|exception|denied|not found|no such/i;

/** A runner's own word that something failed. */
const FAILED = anyOf(
  /^(?:not ok\b(?!.*# (?:TODO|SKIP))|(?:--- )?FAIL(?:ED)?\b|[✗✘✖×] )|::\S+ (?:FAILED|ERROR)\b/,
  /(?<![\w.-])[1-9]\d* (?:tests? )?(?:failed|failing|failures?|errors?)(?=$|[,.;)|]| in | \(| and )/,
  /^[#ℹ] fail [1-9]|\b(?:Failures|Errors|Failed): +[1-9]|^[1-9]\d* (?:fail$|issues?:)/,
  /\bBUILD FAIL|\btest result: FAILED|^npm (?:ERR!|error)|^make.*\*\*\*|\bERROR task failed|\bELIFECYCLE\b/,
);
/** A message that usually ends a program, though one that passes may log it too. */
const FAULT = anyOf(
  /^(?:error|Error|ERROR|fatal|panic)(?:\[\w+\])?:|^Traceback \(|^E +\S|^\*\* \(|^! \[(?:remote )?rejected|^CONFLICT \(/,
  /^[\w.]*(?:Error|Exception)(?: \[\w+\])?:|\berror TS\d+|:\d+:(?:\d+:)? (?:fatal )?error\b|command not found/,
  /\(HTTP [45]\d\d\)$|^(?:\S+\/)?(?:ba|da)?sh: .*: not found$/,
  /^\S+\.\w+:\d+:\d+: (?!warning|note)/,
);
const PASSED = anyOf(
  /^(?:ok\b|(?:--- )?PASS\b|OK\b|All checks passed|Success\b|0 issues|[#ℹ] pass [1-9])/,
  /\b[1-9]\d* (?:tests? )?(?:passed|passing|pass$)|\b0 (?:failures|errors)\b|\bBUILD SUCCESS|\btest result: ok/,
);
const ROUTINE =
  /^(?:Exit code \d+$|Command exited with|=== |--- (?:PASS|SKIP)|ok\b|PASS\b|[✓✔√?] )|\bPASSED\b|^[^\p{L}\p{N}]*$/u;
const PLACE = /[\w-]\.[a-z]{1,5}(?::\d+|\(\d+,\d+\)|", line \d+)/i;
const ELSEWHERE = /node_modules|site-packages|node:internal|\/usr\/lib|\bwarning\b/i;
const COMPARISON = /^(?:[-+] )?(?:expected|actual|received|got|want|left|right|assert\w*)\b/i;

const WRONG_FOLDER = anyOf(
  /\bcd:.*(?:[Nn]o such file|can't cd)|not a git repository|could not find `Cargo\.toml`|Could not find a Mix\.Project/,
  /go\.mod file not found|does not contain main module|ENOENT.*package\.json|ERR_PNPM_NO_(?:PKG|IMPORTER)_MANIFEST/,
  /no makefile found|No `?pyproject\.toml`? found/,
);
const ABSENT = /no such file|file or directory not found|does not exist|directory not found|did not match any file/i;

/** Whether a line of output speaks of a problem. */
export function tellsOfProblem(line: string): boolean {
  return PROBLEM.test(line) && !/\b(?:0|no) (?:error|fail)/i.test(line);
}

/** The lines at both ends of an output, without rules and padding. */
export function linesOf(output: string): string[] {
  return printable(clip(output, 24_000, '\n'))
    .split('\n')
    .map((line) =>
      line
        .slice(0, 600)
        .replace(/([-=_*~─━⎯])\1{3,}/g, '')
        .trim(),
    )
    .filter(Boolean);
}

/** Task runners put the name of the task or package before each line. */
export const unlabelled = (line: string) => line.replace(/^\[[\w:.-]+\] +|^@?[\w/-]+:[\w:-]+: +/, '');
const matches = (pattern: RegExp) => (line: string) => pattern.test(line) || pattern.test(unlabelled(line));

export const saysFailed = (lines: string[]) => lines.some(matches(FAILED));
export const showsFault = (lines: string[]) => lines.some(matches(FAULT)) && !lines.slice(-8).some(matches(PASSED));
export const namesPlace = (text: string) => PLACE.test(text);

/** Whether a program did not find its project, or one of the `paths` that it was given. */
export function saysWrongFolder(lines: string[], paths: string[]): boolean {
  const lacksPath = (line: string) => ABSENT.test(line) && paths.some((path) => line.includes(path));
  return (
    lines.length < 20 &&
    !lines.some((line) => /^(?:not ok|FAIL|Traceback)/.test(line)) &&
    lines.some((line) => matches(WRONG_FOLDER)(line) || lacksPath(line))
  );
}

/** The line in which a check that passed says so. */
export function passingLine(lines: string[]): string {
  return oneLine(lines.findLast(matches(PASSED)) ?? '', 120);
}

/** The start of an output, and its end. */
export function outline(lines: string[], bytes: number): string {
  const shown = lines.length > 12 ? [...lines.slice(0, 9), '…', ...lines.slice(-2)] : lines;
  return clip(shown.map((line) => oneLine(line, 200)).join('\n'), bytes);
}

/** The lines of an output that say what went wrong and where, in their order and within `bytes`. */
export function diagnostic(output: string[], bytes: number): string {
  const lines = output.filter((line) => !ROUTINE.test(unlabelled(line)) || matches(FAILED)(line));
  const isStrong = lines.map((line) => matches(FAULT)(line) || matches(FAILED)(line));
  const weights = lines.map((line, index) => {
    const isNear = (before: number, after: number) =>
      isStrong.slice(Math.max(0, index - before), index + after + 1).includes(true);
    if (matches(FAULT)(line)) return 5;
    if (PLACE.test(line)) return ELSEWHERE.test(line) ? 0 : isNear(8, 3) || tellsOfProblem(line) ? 4 : 2;
    // Some compilers and linters give the message first, and its place on the next line.
    if (/^(?:-->|┌─) /.test(lines[index + 1] ?? '')) return ELSEWHERE.test(line) ? 0 : 4;
    if (isStrong[index] || COMPARISON.test(line) || /^(?:\d+\)|●) /.test(line)) return 4;
    if (tellsOfProblem(line)) return 2;
    return lines.length <= 8 || /:$/.test(isStrong[index - 1] ? (lines[index - 1] ?? '') : '') ? 3 : 0;
  });
  // Of a long stack, the first frames will do.
  const frames = lines.flatMap((line, index) => (PLACE.test(line) && !isStrong[index] ? index : []));
  for (const index of frames.slice(FRAMES_KEPT, -1)) weights[index] = 0;
  const ranked = lines
    .map((line, index) => ({ text: oneLine(line, 260), index, weight: weights[index] ?? 0 }))
    .filter(({ weight }) => weight > 0)
    .sort((a, b) => b.weight - a.weight);
  if (ranked.length === 0) return outline(lines.slice(-6), bytes);

  // Thirty errors of one sort must not hide the place, or the count at the end.
  const first = [
    ranked[0],
    ranked.find(({ text }) => PLACE.test(text)),
    ranked.findLast(({ text }) => FAILED.test(text)),
  ];
  const chosen = new Map<string, number>();
  let room = bytes;
  for (const line of [...first, ...ranked]) {
    if (!line || chosen.has(line.text) || byteLength(line.text) >= room) continue;
    chosen.set(line.text, line.index);
    room -= byteLength(line.text) + 1;
  }
  return [...chosen]
    .sort((a, b) => a[1] - b[1])
    .map(([text]) => text)
    .join('\n');
}
