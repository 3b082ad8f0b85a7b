import { tellsOfProblem, unlabelled } from '@carryon/core/internal';

/** One thing that went wrong in a run. */
export interface Fault {
  /** The same whenever it happens again: it has no folders, line numbers, hashes or timings. */
  key: string;
  /** As it was printed. */
  text: string;
  /** The file that it points to. */
  file?: string;
  /** A compiler or a linter said exactly where it is. */
  isLocated?: boolean;
}

const MOST_FAULTS = 40;
const LEAST_WORDS = 3;

/** How runners name a test that failed. */
const FAILED_TEST = [
  /^--- FAIL: (\S+)/,
  /^FAILED \S+?::(\S+)/,
  /^not ok \d+ (?:- )?(.+)/,
  /^FAIL +(?:\S+ +)?\S+ > (.+)/,
  /^(?:FAIL|ERROR): (\w+) \(/,
  /^test (\S+) \.\.\. FAILED/,
  /^(?:[✗✘✖×●]|\d+\)) (?!failing tests|\d+ problem|Console)(.+)/,
];
const ASSERTION =
  /^(?:E +)?(?:\w*Assert\w*|assert\w*|[-+]? ?(?:expected|actual|received|got|want|left|right))\b|_test\.\w+:\d+: .*\b(?:expected|want|got|should)\b|^\S+ !==? \S+$/i;
/** Where a message starts that names its own kind: `TypeError: …`, `error TS2307: …`, `fatal: …`. */
const NAMED = /\b(?!assert)\w*(?:error|exception|fatal|panic)\b(?!\.\w| trace)[^:\n]{0,30}:\s+\S/i;
const LOCATED = /^(\S+\.\w+)(?::\d+:\d+:?|\(\d+,\d+\):) (?:- )?(?!warning|note)(.+)/;
const PLACE = /([\w./\\-]+\.[a-z]{1,5})(?::\d+|\(\d+,\d+\)|", line \d+)/i;
const REFUSAL =
  /\b(?:unknown|unrecognized|invalid|cannot|can't|could not|unable to|refused|timed out|missing|E[A-Z]{4,}:)/;
/** Lines that every failure of a tool has, and so tell no two apart. */
const GENERIC =
  /exit(?:ed with)? (?:code|status)|\d+ (?:\w+ )?(?:fail|error|problem)|^\W*(?:at|raise|throw|except|catch|if|return)\s|\bELIFECYCLE\b|^(?:--- )?FAIL|\bFAILED\b|task failed|^make.*\*\*\*|tool call|^npm (?:warn|error (?:code|path|command|workspace|location|Lifecycle|A complete))|^(?:=== |--- PASS|[$>✓✔] )/i;

/** A line without what differs between two runs of the same thing. */
function steady(line: string): string {
  return line
    .replace(/[^\s'"`(]*\.[a-z]{1,5}(?:(?::\d+)+|\(\d+,\d+\)):?/gi, '')
    .replace(/(?<![^\s'"`(])(?:[A-Z]:|~|\.\.?)?[\\/][^\s'"`]*[\\/]/g, '')
    .replace(/\bline \d+|\(?\b[\d.]+ ?m?s\b\)?|\b(?:0x[\da-f]+|(?=\d*[a-f])[\da-f]{7,})\b/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}

/** Some words of a message, without what differs between two runs: its address and port too, but no other number. */
export function steadyWords(words: string): string {
  return steady(words).replace(/\b\d+(?:\.\d+){3}\b|::1\b|(?<=\S):\d+\b|(?<=\b(?:port|pid) )\d+\b/gi, '');
}

/** In a message, numbers are ports, counts and process ids. */
function messageFault(message: string, line: string): Fault[] {
  const words = steady(message).match(/(?<![\p{L}\d_])[\p{L}_][\p{L}\d_]*/gu) ?? [];
  const fault = { key: words.join(' '), text: line, file: PLACE.exec(line)?.[1], isLocated: LOCATED.test(line) };
  return words.length >= LEAST_WORDS ? [fault] : [];
}

/** In an assertion, the numbers are what it is about. Most are worded alike, so the test's name is part of it. */
function assertionFault(lines: string[]): Fault[] {
  const test = lines.flatMap((line) => FAILED_TEST.flatMap((pattern) => pattern.exec(line)?.[1] ?? [])).at(0);
  const said = [...new Set(lines.filter((line) => ASSERTION.test(line)))].slice(0, 3);
  if (!test && !said.some((line) => /assert|^expected/i.test(line))) return [];
  const parts = [...(test ? [steady(test)] : []), ...said];
  return [{ key: parts.map(steady).join(' '), text: parts.join(': ') }];
}

/** What went wrong according to the lines of a failed run, the most telling first. */
export function faultsIn(output: string[]): Fault[] {
  const lines = output.map((line) => unlabelled(line).slice(0, 300));
  const particular = lines.filter((line) => !GENERIC.test(line) && !ASSERTION.test(line));
  const assertion = assertionFault(lines);
  const stated = particular.flatMap((line) => {
    const start = line.search(NAMED);
    const message = LOCATED.exec(line)?.[2] ?? (start < 0 ? undefined : line.slice(start));
    // Tests of the unhappy path log errors all the time, but not at the start of a line.
    const isLogged =
      assertion.length > 0 && !LOCATED.test(line) && !/^(?:E +)?[\w.]+(?:Error|Exception)\b|^panic/.test(line);
    return message && !isLogged ? messageFault(message, line) : [];
  });
  const found = [...stated, ...assertion];
  if (found.length > 0) return [...new Map(found.map((fault) => [fault.key, fault])).values()].slice(0, MOST_FAULTS);
  const hints = particular.filter((line) => tellsOfProblem(line) || REFUSAL.test(line));
  return hints.flatMap((line) => messageFault(line, line)).slice(0, 1);
}
