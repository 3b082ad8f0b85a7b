import { type Line, withoutGutter } from './lines.ts';
import { ruleForNamedValue } from './named-values.ts';
import { inEachCase, kindOfName } from './names.ts';
import { matchAt, matchesAt, type Report } from './span.ts';

export const COLUMN_KEYWORDS = ['pass', 'pwd', '_pw', 'secret', 'token', '_key', ' key', 'apikey', 'Key'].flatMap(
  inEachCase,
);
export const INSERT_KEYWORDS = ['INSERT INTO', 'insert into'];

const LONGEST_HEADER = 400;
/** The rest of a name that stands as a column's would. */
const COLUMN_NAME = /\w{1,40}(?="?(?: ?[|│]|[,;\t]["\w]|\r?\n| {2}))/y;
const DELIMITERS = ['|', '│', '\t', ',', ';', '  '];
const HEADING = /^[+-]? ?(?:["A-Za-z#][\w ".-]{0,40})?$/;
const RULER = /^[-=+|:─┼├┤ ]+$/;
const NEXT_ROW = /\n([^\n]{1,4000})/y;

/** Quotes keep a delimiter in its cell. Cells come without their padding and quotes. */
function cellsOf({ text, start }: Line, delimiter: string): Line[] {
  const cells: Line[] = [];
  for (let from = 0; from <= text.length; ) {
    while (text[from] === ' ') from++;
    const closing = /["'`]/.test(text.charAt(from)) ? text.indexOf(text.charAt(from), from + 1) : -1;
    const next = text.indexOf(delimiter, Math.max(from, closing));
    const end = next < 0 ? text.length : next;
    if (closing < 0) cells.push({ text: text.slice(from, end).trimEnd(), start: start + from });
    else cells.push({ text: text.slice(from + 1, closing), start: start + from + 1 });
    from = end + delimiter.length;
  }
  return cells;
}

function secretColumns(headings: readonly Line[]) {
  return headings.flatMap(({ text: name }, index) => {
    const kind = kindOfName(name);
    return kind === 'password' || kind === 'key' ? [{ index, name, kind } as const] : [];
  });
}

function judgeRow(columns: ReturnType<typeof secretColumns>, cells: readonly Line[], report: Report): void {
  for (const { index, name, kind } of columns) {
    const cell = cells[index];
    const ruleId = cell && ruleForNamedValue(name, kind, cell.text, 'loose');
    if (ruleId) report(ruleId, cell.start, cell.start + cell.text.length);
  }
}

/**
 * Judges the cells below the name around `index`, if it heads a column of CSV, Markdown or a program's
 * output. Returns the offset up to which no other table starts.
 */
export function findInColumn(text: string, index: number, report: Report): number {
  if (!matchesAt(COLUMN_NAME, text, index)) return index;
  const nameEnd = COLUMN_NAME.lastIndex;
  const from = Math.max(0, nameEnd - LONGEST_HEADER);
  const nearby = text.slice(from, nameEnd + LONGEST_HEADER);
  const start = nearby.lastIndexOf('\n', nameEnd - from - 1) + 1;
  const end = nearby.indexOf('\n', nameEnd - from);
  if (end < 0 || (start === 0 && from > 0)) return nameEnd;

  let position = from + end;
  // In a decoded JSON string, the first line starts after the member's name.
  const line = nearby.slice(start, end).split('":"').at(-1) ?? '';
  if (/[=({]|[,;]\r?$/.test(line)) return position;
  const header = withoutGutter({ text: line, start: position - line.length });
  const delimiter = DELIMITERS.find((each) => header.text.trim().includes(each));
  if (!delimiter) return position;
  const headings = cellsOf(header, delimiter);
  const columns = headings.every(({ text: name }) => HEADING.test(name)) ? secretColumns(headings) : [];
  if (columns.length === 0) return position;

  const hasGutter = header.text !== line;
  for (let next = matchAt(NEXT_ROW, text, position); next; next = matchAt(NEXT_ROW, text, position)) {
    const whole = { text: next[1] ?? '', start: position + 1 };
    const row = hasGutter ? withoutGutter(whole) : whole;
    const cells = cellsOf(row, delimiter);
    if (cells.length === headings.length) judgeRow(columns, cells, report);
    else if (!RULER.test(row.text.trimEnd())) break;
    position += next[0].length;
  }
  return position;
}

const INSERT = /insert into [^\s(]{1,200} ?\(([^()]{1,2000})\)[\s\d→]{0,60}values/iy;
const TUPLE = /[\s\d→,]{0,60}\(((?:'[^'\n]{0,2000}'|\([^()']{0,200}\)|[^()']){1,2000})\)/y;

/** Judges the values that the SQL statement at `index` gives to its columns. Returns the offset where they end. */
export function findInInsert(text: string, index: number, report: Report): number {
  const names = matchAt(INSERT, text, index)?.[1];
  if (!names) return index;
  let position = INSERT.lastIndex;
  const columns = secretColumns(cellsOf({ text: names.replace(/\s/g, ' '), start: 0 }, ','));
  while (columns.length > 0) {
    const values = matchAt(TUPLE, text, position)?.[1];
    if (!values) break;
    position = TUPLE.lastIndex;
    const row = { text: values.replace(/\s/g, ' '), start: position - 1 - values.length };
    judgeRow(columns, cellsOf(row, ','), report);
  }
  return position;
}
