import { type Code, type Span, sameAfter, sameBefore } from './code.ts';

/** Less than this, and two pieces of code may be alike by chance. */
const LEAST_LENGTH = 8;

/** One hunk of an edit. With no `before`, it wrote over whatever was there. */
export interface Writing {
  before?: Code;
  after: Code;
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
  const places = after.find(line);
  if (places.length === 0) return undefined;
  const changed: Span = before ? after.changedFrom(before) : [0, after.text.length];
  const matches = places.flatMap((at) => {
    const [from, to] = after.linesAround([at, at + line.length]);
    const lead = sameBefore(file.text, start, after.text, at);
    const trail = sameAfter(file.text, end, after.text, at + line.length);
    const shared = file.text.slice(start - lead, end + trail);
    const isWhole = at - lead <= from && at + line.length + trail >= to;
    // A formatter may have split the written line, and it is that line which has to be new.
    const written = after.text.slice(from, to);
    const wasThere = (text: string) => (before?.find(text).length ?? 0) >= after.find(text).length;
    const isShortened =
      written === line && before?.find(line).every((old) => !isLineOf(before, old, line)) && changed[0] === changed[1];
    const isNew = isShortened || (overlaps([from, to], changed) && !wasThere(line));
    // Of a line that occurs several times, only its neighbours say which one was written.
    const isThisOne = shared.length >= LEAST_LENGTH && file.find(shared).length === 1;
    return isNew && isThisOne && (isWhole || shared.length >= 3 * LEAST_LENGTH)
      ? { length: shared.length, isWhole }
      : [];
  });
  return matches.sort((a, b) => b.length - a.length)[0];
}

function isLineOf(code: Code, at: number, line: string): boolean {
  const [from, to] = code.linesAround([at, at + line.length]);
  return to - from === line.length;
}

/** An edit may begin or end in the middle of a line, and so hold only part of it. */
function matchPart(file: Code, span: Span, { before, after }: Writing): Match | undefined {
  if (!before || before.text === after.text || after.text.length < 3) return undefined;
  const [at, other] = file.find(after.text);
  if (at === undefined || other !== undefined) return undefined;
  if (at <= span[0] && at + after.text.length >= span[1]) return undefined;
  const [from, to] = after.changedFrom(before);
  const isInLine = at + from < span[1] && at + Math.max(to, from + 1) > span[0] + 1;
  return isInLine ? { length: after.text.length, isWhole: after.text.length >= LEAST_LENGTH } : undefined;
}
