import { lineEnd } from './lines.ts';
import { matchAt, type Span } from './span.ts';

const ESCAPE = new RegExp(
  [
    String.raw`(?:\x1b|\\u001[bB]|\\x1[bB]|\\033)\[[0-9;]{0,40}[A-Za-z]`,
    String.raw`\\(?:u[0-9a-fA-F]{4}|[nrt"'\\/_*.+#!~|=()[\]-])`,
    '%(?![A-Z]{2}[A-Z_]{1,40}%(?![0-9A-F]{2}))[0-9A-Fa-f]{2}',
    // UTF-16 that was read as bytes has a NUL after each letter.
    String.raw`(?<!\0)\0(?!\0)`,
    '&(?:quot|amp|apos|lt|gt|#x?[0-9a-fA-F]{2,3});',
  ].join('|'),
  'y',
);
/** What the letter after a backslash, or the name of an entity, stands for. */
export const NAMED: Record<string, string> = {
  n: '\n',
  r: '\r',
  t: '\t',
  quot: '"',
  amp: '&',
  apos: "'",
  lt: '<',
  gt: '>',
};

/** Lines with escapes are decoded together when they are this close, so that a name stays with its value. */
const NEARBY = 200;

/** Some lines of a text with one layer of colour codes, NULs and of JSON, Markdown, percent and HTML escapes undone. */
export interface DecodedRegion {
  readonly text: string;
  /** Where it starts in the source. */
  readonly origin: number;
  readonly shifts: readonly Shift[];
}

/** `starts` are the offsets at which an escape may begin, in order. */
export function decodedRegions(source: string, starts: readonly number[]): DecodedRegion[] {
  const regions: DecodedRegion[] = [];
  let shifts: Shift[] = [];
  let text = '';
  let origin = 0;
  let position = 0;
  let end = 0;
  for (const start of starts) {
    const sequence = start >= position && matchAt(ESCAPE, source, start)?.[0];
    if (!sequence) continue;
    if (shifts.length === 0 || start >= end + NEARBY) {
      if (shifts.length > 0) regions.push({ text: text + source.slice(position, end), origin, shifts });
      origin = position = source.lastIndexOf('\n', start) + 1;
      [text, shifts] = ['', []];
    }
    const character = decode(sequence);
    text += source.slice(position, start) + character;
    position = start + sequence.length;
    if (position > end) end = lineEnd(source, position);
    shifts.push({ decodedEnd: text.length, sourceEnd: position, isDropped: character === '' });
  }
  if (shifts.length > 0) regions.push({ text: text + source.slice(position, end), origin, shifts });
  return regions;
}

/** Where an escape ends, in both texts. */
interface Shift {
  readonly decodedEnd: number;
  readonly sourceEnd: number;
  readonly isDropped: boolean;
}

function decode(sequence: string): string {
  if (sequence === '\0') return '';
  if (sequence[0] === '%') return String.fromCharCode(parseInt(sequence.slice(1), 16));
  if (sequence[0] === '&') {
    const name = sequence.slice(1, -1);
    return NAMED[name] ?? String.fromCharCode(Number(name.replace('#', '0')));
  }
  if (sequence.length === 2) return NAMED[sequence.charAt(1)] ?? sequence.charAt(1);
  return sequence.includes('[') ? '' : String.fromCharCode(parseInt(sequence.slice(2), 16));
}

/** Where a span of a decoded region stands in the source. What was dropped at either edge stays outside it. */
export function sourceSpan({ origin, shifts }: DecodedRegion, { start, end }: Span): Span {
  const position = (offset: number, shift: Shift | undefined) =>
    shift ? shift.sourceEnd + offset - shift.decodedEnd : origin + offset;
  const beforeEnd = countBelow(shifts, end);
  const lastStart = position(end - 1, shifts[beforeEnd - 1]);
  const next = shifts[beforeEnd];
  const endsInEscape = next?.decodedEnd === end && !next.isDropped;
  return {
    start: position(start, shifts[countBelow(shifts, start + 1) - 1]),
    end: endsInEscape ? next.sourceEnd : lastStart + 1,
  };
}

function countBelow(shifts: readonly Shift[], offset: number): number {
  let low = 0;
  let high = shifts.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((shifts[middle]?.decodedEnd ?? offset) < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}
