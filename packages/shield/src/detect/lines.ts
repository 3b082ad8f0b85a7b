import type { Span } from './span.ts';

/** What tools put before a line: a number from `cat -n` or a file viewer, or the path and number from grep. */
export const GUTTER = String.raw`(?:[ *]{0,12}\d{1,9}(?:\t|→|:| ?[|│] ?)|[\w./\\~-]{1,200}?(?::\d{1,9}:|-\d{1,9}-))`;
const LEADING_GUTTER = new RegExp(`^${GUTTER}`);

export interface Line {
  /** The line without its line break. */
  readonly text: string;
  readonly start: number;
}

export function* linesOf(text: string, { start, end }: Span = { start: 0, end: text.length }): Generator<Line> {
  const parts = text.slice(start, end).split(/(\r\n?|\n)/);
  for (const [index, part] of parts.entries()) {
    if (index % 2 === 0) yield { text: part, start };
    start += part.length;
  }
}

export function withoutGutter(line: Line): Line {
  const width = LEADING_GUTTER.exec(line.text)?.[0].length ?? 0;
  return { text: line.text.slice(width), start: line.start + width };
}

/** The offset of the line break that follows `index`, or the end of the text. */
export function lineEnd(text: string, index: number): number {
  const end = text.indexOf('\n', index);
  return end < 0 ? text.length : end;
}
