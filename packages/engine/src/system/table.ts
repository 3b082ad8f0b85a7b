import { printable } from '@carryon/core';
import measure from 'fast-string-truncated-width';
import { wrapAnsi } from 'fast-wrap-ansi';

export interface TableOptions {
  /** The columns' headings. */
  head?: string[];
  /** The headings of the columns whose text may be cut short. Any other text is wrapped, and none of it is lost. */
  cut?: string[];
  /** By default the terminal's width. Output to a pipe or a file has no limit. */
  columns?: number;
}

const GAP = '  ';
const INDENT = '    ';
/** With less room than this, the last column is easier to read on lines of its own. */
const NARROWEST_LAST = 20;
const NARROWEST_CUT = 12;

const widthOf = (text: string) => measure(text).width;
const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);

function shortened(text: string, limit: number): string {
  const { index, ellipsed } = measure(text, { limit, ellipsis: '…' });
  return ellipsed ? `${text.slice(0, index)}…` : text;
}

/** The lines of a text within `columns`. Each is indented as the text is. */
export function wrapped(text: string, columns = process.stdout.columns || Infinity): string[] {
  if (widthOf(text) <= columns) return [text];
  const words = text.trimStart();
  const indent = text.slice(0, text.length - words.length);
  const lines = wrapAnsi(words, Math.max(columns - indent.length, 2), { hard: true }).split('\n');
  return lines.map((line) => indent + line);
}

/** Rows in aligned columns. Where those cannot fit, each row takes several lines. */
export function table(rows: string[][], options: TableOptions = {}): string {
  const { head, cut = [], columns = process.stdout.columns || Infinity } = options;
  const body = rows.map((row) => row.map((text) => printable(text).replace(/\s*[\n\t]\s*/g, ' ')));
  const all = head ? [head, ...body] : body;
  const mayCut = (column: number) => cut.some((heading) => heading === head?.[column]);
  const natural = (all[0] ?? []).map((_, column) =>
    all.reduce((widest, row) => Math.max(widest, widthOf(row[column] ?? '')), 0),
  );
  const widths = fitted(natural, columns, mayCut);
  const cutTo = (row: string[], width: (column: number) => number) =>
    row.map((text, column) => (mayCut(column) ? shortened(text, width(column)) : text));

  if (widths)
    return all
      .flatMap((row) =>
        sideBySide(
          cutTo(row, (column) => widths[column] ?? 0),
          widths,
        ),
      )
      .join('\n');
  if (!head) return body.flatMap((row) => lastBelow(row, columns)).join('\n');
  const room = columns - Math.max(...head.map(widthOf)) - GAP.length;
  const labelled = (row: string[]) =>
    cutTo(row, () => 2 * Math.max(room, NARROWEST_LAST)).flatMap((text, column) =>
      text ? [[head[column] ?? '', text]] : [],
    );
  return body.map((row) => table(labelled(row), { columns })).join('\n\n');
}

/** Narrows the last column, and then those that may be cut. Undefined if that is not enough. */
function fitted(natural: number[], columns: number, mayCut: (column: number) => boolean): number[] | undefined {
  const widths = [...natural];
  const last = widths.length - 1;
  const excess = () => Math.max(sum(widths) + GAP.length * last - columns, 0);
  const narrow = (column: number, least: number) => {
    const width = widths[column] ?? 0;
    widths[column] = Math.max(width - excess(), Math.min(width, least));
  };
  narrow(last, 2 * NARROWEST_LAST);
  for (const column of natural.keys()) if (column < last && mayCut(column)) narrow(column, NARROWEST_CUT);
  narrow(last, mayCut(last) ? NARROWEST_CUT : NARROWEST_LAST);
  return excess() > 0 ? undefined : widths;
}

function sideBySide(row: string[], widths: number[]): string[] {
  const lead = widths
    .slice(0, -1)
    .map((width, column) => {
      const text = row[column] ?? '';
      return text + ' '.repeat(width - widthOf(text)) + GAP;
    })
    .join('');
  const blank = ' '.repeat(widthOf(lead));
  const lines = wrapped(row[widths.length - 1] ?? '', widths.at(-1));
  return lines.map((line, index) => ((index === 0 ? lead : blank) + line).trimEnd());
}

function lastBelow(row: string[], columns: number): string[] {
  return [row.slice(0, -1).join(GAP), INDENT + row.at(-1)]
    .filter((text) => text.trim() !== '')
    .flatMap((text) => wrapped(text.trimEnd(), columns));
}
