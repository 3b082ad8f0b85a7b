import { clip } from '@carryon/core';
import { tellsOfProblem } from '@carryon/core/internal';

/** Where a message starts that names its own kind: `TypeError: …`, `error TS2307: …`, `fatal: …`. */
const NAMED = /\b\w*(?:error|exception|fatal|panic)\b[^:\n]{0,30}:\s+\S/i;
/** Lines that every failure of a tool has, and so tell no two apart. */
const GENERIC =
  /exit (?:code|status)|\d+ (?:\w+ )?(?:fail|error|problem)|^\W*(?:at|raise|throw|except|catch)\s|\bELIFECYCLE\b/i;
const LEAST_WORDS = 3;

/**
 * The line that says why a command failed, without what differs between two runs: folders, numbers and hashes.
 * Undefined if no line is particular enough to tell this failure from another.
 */
export function errorSignature(output: string): string | undefined {
  const lines = clip(output, 20_000, '\n')
    .split('\n')
    .map((line) => line.slice(0, 300))
    .filter((line) => tellsOfProblem(line) && !GENERIC.test(line));
  const named = lines.flatMap((line) => (NAMED.test(line) ? line.slice(line.search(NAMED)) : []));
  return [...named, ...lines]
    .map((line) => line.replace(/(?<![^\s'"`(])(?:[A-Z]:|~|\.\.?)?[\\/][^\s'"`]*[\\/]/g, '').replace(/\bline \d+/, ''))
    .map((line) => line.match(/(?<![\p{L}\d])(?![\da-f]{7,}\b)\p{L}[\p{L}\d_]*/gu) ?? [])
    .find((words) => words.length >= LEAST_WORDS)
    ?.join(' ');
}
