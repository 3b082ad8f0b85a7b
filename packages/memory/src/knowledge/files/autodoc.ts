import { CarryonError } from '@carryon/core';
import { endedLinesOf, linesOf, proseLines, withEndingsOf } from './markdown.ts';

const MARKER = /<!--\s*AUTODOC:(START|END)\s*-->/g;
const START = '<!-- AUTODOC:START -->';
const END = '<!-- AUTODOC:END -->';

export const EMPTY_AUTODOC = `${START}\n${END}`;

/** A doc's text up to and including its START marker, and from its END marker on. Markers in code do not count. */
export function readAutodoc(text: string, path: string): { head: string; tail: string } {
  const starts = [0];
  for (const line of endedLinesOf(text)) starts.push((starts.at(-1) ?? 0) + line.length);
  const markers = proseLines(text).flatMap(({ line, index: row }) =>
    [...line.replace(/`[^`]*`/g, (code) => ' '.repeat(code.length)).matchAll(MARKER)].map(
      ({ 0: whole, 1: name, index }) => {
        const from = (starts[row] ?? 0) + index;
        return { name, row, from, to: from + whole.length };
      },
    ),
  );
  const [start, end, extra] = markers;
  if (start?.name === 'START' && end?.name === 'END' && !extra)
    return { head: text.slice(0, start.to), tail: text.slice(end.from) };
  const stray = markers.find(({ name }, order) => name !== ['START', 'END'][order]) ?? start;
  const message = stray
    ? `${path}, line ${stray.row + 1}: this marker is not one of a single pair.`
    : `${path} has no markers.`;
  throw new CarryonError('autodoc-invalid', message, `Put ${START} and ${END} around the part that may be rewritten.`);
}

/** The doc with `content` between its markers. Whatever `content` holds, no byte outside them changes. */
export function withAutodoc(text: string, path: string, content: string): string {
  const { head, tail } = readAutodoc(text, path);
  const inner = `\n${content.replace(MARKER, '').replaceAll('AUTODOC:', 'AUTODOC').trim()}\n`;
  // A fence that is left open would hide the END marker, and all that follows it.
  if (proseLines(inner).at(-1)?.index !== linesOf(inner).length - 1)
    throw new CarryonError('model-invalid', 'The new text leaves a block of code open.', 'Nothing was written.');
  return head + withEndingsOf(text, inner) + tail;
}
