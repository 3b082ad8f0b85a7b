import { type EventOf, printable } from '@carryon/core';
import { type Hunk, hunksOf } from '@carryon/memory';
import { structuredPatch } from 'diff';

/** A line of a diff. `@` is a patch's own heading, or the place of lines that are left out. */
export interface DiffLine {
  sign: '+' | '-' | ' ' | '@';
  text: string;
}

export interface Diff {
  lines: DiffLine[];
  added: number;
  removed: number;
  /** It replaced every occurrence. */
  isEverywhere: boolean;
}

const CONTEXT = 6;
/** Past this many changed lines the shortest diff takes too long to find, and all is shown as replaced. */
const MOST_COMPARED = 2000;
const HEADING = /^(?:@@|\*\*\* |--- (?:a\/|\/)|\+\+\+ (?:b\/|\/)|diff --git |index [\da-f]+\.\.)/;
const GAP: DiffLine = { sign: '@', text: '⋯' };

/** What an edit changed, from its whole texts. Undefined if it is none, or its input is of no known form. */
export function diffOf(call: EventOf<'call'>): Diff | undefined {
  const hunks = call.action?.type === 'edit' ? hunksOf(call) : [];
  const lines = hunks.flatMap(sectionsOf).flatMap((section, index) => (index > 0 ? [GAP, ...section] : section));
  if (lines.length === 0) return undefined;
  const count = (wanted: string) => lines.filter(({ sign }) => sign === wanted).length;
  return { lines, added: count('+'), removed: count('-'), isEverywhere: hunks.some((each) => each.isEverywhere) };
}

const linesOf = (text: string) => (text ? text.replace(/\n$/, '').split('\n') : []);

function sectionsOf({ before = '', after, patch }: Hunk): DiffLine[][] {
  if (patch !== undefined)
    return [linesOf(printable(patch)).map((text) => (HEADING.test(text) ? { sign: '@', text } : signed(text)))];
  const [old, fresh] = [linesOf(printable(before)), linesOf(printable(after))];
  const whole = (lines: string[]) => lines.map((line) => `${line}\n`).join('');
  const options = { context: CONTEXT, maxEditLength: MOST_COMPARED };
  const found = old.length > 0 && structuredPatch('', '', whole(old), whole(fresh), '', '', options);
  if (found) return found.hunks.map(({ lines }) => lines.map(signed));
  return [[...old.map((line) => `-${line}`), ...fresh.map((line) => `+${line}`)].map(signed)];
}

function signed(line: string): DiffLine {
  const sign = line.charAt(0);
  return sign === '+' || sign === '-' || sign === ' ' ? { sign, text: line.slice(1) } : { sign: ' ', text: line };
}
