import { type Code, type Span, sameAfter, sameBefore } from './code.ts';

/** Less than this, and two pieces of code may be alike by chance. */
const LEAST_LENGTH = 8;

/** One hunk of an edit. With no `before`, it wrote over whatever was there. */
export interface Writing {
  before?: Code;
  after: Code;
  isEverywhere?: boolean;
}

export interface Match {
  /** How much of the file, at and around the line, is as the edit wrote it. */
  length: number;
  /** False if the line is only part of one that was written, whose rest has changed since. */
  isWhole: boolean;
}

const overlaps = (a: Span, b: Span) => a[0] < b[1] - 1 && b[0] < a[1] - 1;

/** Whether an edit wrote the line at `span` of `file`. It does not count if it only quoted the line to find its place. */
export function matchLine(file: Code, span: Span, writing: Writing): Match | undefined {
  return matchWhole(file, span, writing) ?? matchPart(file, span, writing);
}

function matchWhole(file: Code, [start, end]: Span, { before, after }: Writing): Match | undefined {
  const line = file.text.slice(start, end);
  const matches = after.findAlike(file, [start, end]).flatMap((at) => {
    const [from, to] = after.linesAround([at, at + line.length]);
    if (before && !isNew(line, [from, to], before, after) && !isRegrouped([at, at + line.length], before, after))
      return [];
    const lead = sameBefore(file.text, start, after.text, at);
    const trail = sameAfter(file.text, end, after.text, at + line.length);
    const shared = file.text.slice(start - lead, end + trail);
    const isWhole = at - lead <= from && at + line.length + trail >= to;
    if (shared.length < (isWhole ? LEAST_LENGTH : 3 * LEAST_LENGTH)) return [];
    // Of a line that occurs several times, only its neighbours say which one was written.
    return file.text.indexOf(shared) === file.text.lastIndexOf(shared) ? { length: shared.length, isWhole } : [];
  });
  return matches.sort((a, b) => b.length - a.length)[0];
}

/** Whether an edit brought `line`, which lies on the lines at `span` of what it wrote, and did not only lay it out anew. */
function isNew(line: string, span: Span, before: Code, after: Code): boolean {
  if (before.text === after.text || !after.addedTo(before).some((added) => overlaps(added, span))) return false;
  const [was, is] = [before.find(line), after.find(line)];
  const isShortened = span[1] - span[0] === line.length && was.every((at) => isPartOfLine(before, at, line));
  return is.length > was.length || (isShortened && after.text.length < before.text.length);
}

/** Whether an edit changed only the parentheses at `span` of what it wrote, and with them the meaning. */
function isRegrouped(span: Span, before: Code, after: Code): boolean {
  return before.text.includes(after.text.slice(...span)) && before.findAlike(after, span).length === 0;
}

function isPartOfLine(code: Code, at: number, line: string): boolean {
  const [from, to] = code.linesAround([at, at + line.length]);
  return to - from > line.length;
}

/** An edit may begin or end in the middle of a line, and so hold only part of it. */
function matchPart(file: Code, span: Span, { before, after, isEverywhere }: Writing): Match | undefined {
  if (!before || after.text.length < 3) return undefined;
  const isSameText = before.text === after.text;
  if (isSameText && !isRegrouped(after.whole, before, after)) return undefined;
  const { length } = after.text;
  const places = file.findAlike(after, after.whole);
  const at = places.find((each) => overlaps([each, each + length], span));
  if (at === undefined || (at <= span[0] && at + length >= span[1] && places.length === 1)) return undefined;
  if (places.length > 1 && !(isEverywhere && length >= LEAST_LENGTH)) return undefined;
  const [from, to] = isSameText ? after.whole : after.changedFrom(before);
  const isInLine = at + from < span[1] && at + Math.max(to, from + 1) > span[0] + 1;
  return isInLine ? { length, isWhole: length >= LEAST_LENGTH } : undefined;
}
