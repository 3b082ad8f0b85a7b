import { CarryonError, oneLine } from '@carryon/core';
import { endedLinesOf, linesOf, proseLines, singleLine, withEndingsOf } from '../files/markdown.ts';

export interface Step {
  /** From 1, in the order of the file. */
  number: number;
  state: 'pending' | 'active' | 'done';
  text: string;
}

const MARKS = { pending: ' ', active: '~', done: 'x' };
const BOX = /^(\ufeff?\s*(?:[-*+]|\d+[.)])\s+\[)([ ~xX]?)(\]\s+)(\S.*)/;

const asItIs = (text: string) => text;

export const stepLine = ({ state, text }: Pick<Step, 'state' | 'text'>) => `- [${MARKS[state]}] ${singleLine(text)}`;

/** With the number by which commands name it. */
export const numberedStep = ({ number, state, text }: Step) => `${number}. [${MARKS[state]}] ${singleLine(text)}`;

function boxesIn(markdown: string): (Step & { index: number })[] {
  const boxes = proseLines(markdown).filter(({ line }) => BOX.test(line));
  return boxes.map(({ line, index }, order) => {
    const [, , mark = '', , text = ''] = BOX.exec(line) ?? [];
    return {
      number: order + 1,
      state: mark === '~' ? 'active' : mark.trim() ? 'done' : 'pending',
      text: text.trim(),
      index,
    };
  });
}

/** The boxes of any Markdown text. */
export function stepsIn(markdown: string): Step[] {
  return boxesIn(markdown).map(({ index, ...step }) => step);
}

/** A checklist with its steps numbered, and all that stands around them. Its headings go down to the third level. */
export function numberedChecklist(markdown: string): string {
  const lines = linesOf(markdown);
  for (const { line, index } of proseLines(markdown))
    lines[index] =
      index === 0 && /^\ufeff?# (?:checklist|to-?do)\s*$/i.test(line) ? '' : line.replace(/^#{1,2} /, '### ');
  for (const step of boxesIn(markdown))
    lines[step.index] = `${/^[ \t]*/.exec(lines[step.index] ?? '')?.[0]}${numberedStep(step)}`;
  return lines.join('\n').trim();
}

export const isSameStep = (a: string, b: string) => singleLine(a).toLowerCase() === singleLine(b).toLowerCase();

/** The step with this number, or the one that holds these words. */
export function findStep(steps: Step[], wanted: string): Step {
  const exact = steps.find(({ number, text }) => String(number) === wanted || isSameStep(text, wanted));
  const holders = /^\d*$/.test(wanted)
    ? []
    : steps.filter(({ text }) => text.toLowerCase().includes(wanted.toLowerCase()));
  const step = exact ?? (holders.length === 1 ? holders[0] : undefined);
  if (step) return step;
  const message = `${holders.length > 0 ? 'Several steps match' : 'No step matches'} "${oneLine(wanted, 80)}".`;
  throw new CarryonError('usage', message, 'Give its number, which `carryon plan show` prints.');
}

/** The lines of the boxes that `mask` leaves. One inside a private passage is not shown, and so has no number. */
function linesShown(markdown: string, mask: typeof asItIs): number[] {
  const labelled = endedLinesOf(markdown).map((line, index) => line.replace(BOX, `$1$2$3(${index}) $4`));
  return boxesIn(mask(labelled.join(''))).map(({ text }) => Number.parseInt(text.slice(1), 10));
}

/** Gives steps, by their numbers, a new state, or takes their lines out. Every other line stays as it is. */
export function withStates(markdown: string, states: Map<number, Step['state'] | 'dropped'>, mask = asItIs): string {
  const byLine = new Map(linesShown(markdown, mask).map((index, order) => [index, states.get(order + 1)]));
  const lines = endedLinesOf(markdown).flatMap((line, index) => {
    const state = byLine.get(index);
    return state === 'dropped' ? [] : state ? line.replace(BOX, `$1${MARKS[state]}$3$4`) : line;
  });
  return lines.join('');
}

/** Adds those steps that are not there yet. */
export function withSteps(markdown: string, steps: Pick<Step, 'state' | 'text'>[], mask = asItIs): string {
  const present: Pick<Step, 'text'>[] = stepsIn(mask(markdown));
  const added = steps.filter(({ text }, order) => {
    return text.trim() && ![...present, ...steps.slice(0, order)].some((other) => isSameStep(other.text, text));
  });
  if (added.length === 0) return markdown;
  const gap = present.length > 0 ? '\n' : '\n\n';
  return withEndingsOf(markdown, `${markdown.trimEnd()}${gap}${added.map(stepLine).join('\n')}\n`);
}
