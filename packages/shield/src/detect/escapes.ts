import { lineEnd } from './lines.ts';
import { matchAt, type Span } from './span.ts';

const ESCAPE = new RegExp(
  [
    String.raw`(?:\x1b|\\u001[bB]|\\x1[bB]|\\033)\[[0-9;]{0,40}[A-Za-z]`,
    String.raw`\\(?:u[0-9a-fA-F]{4}|[nrt"'\\/_*.+#!~|=()[\]-])`,
    '%[0-9A-Fa-f]{2}',
    '&(?:quot|amp|apos|lt|gt|#x?[0-9a-fA-F]{2,3});',
  ].join('|'),
  'g',
);
const NAMED: Record<string, string> = { n: '\n', r: '\r', t: '\t', quot: '"', amp: '&', apos: "'", lt: '<', gt: '>' };

/** Lines with escapes are decoded together when they are this close, so that a name stays with its value. */
const NEARBY = 200;

/** Some lines of a text with one layer of colour codes and of JSON, Markdown, percent and HTML escapes undone. */
export interface DecodedRegion {
  readonly text: string;
  /** Where it starts in the source. */
  readonly origin: number;
  readonly shifts: readonly Shift[];
}

export function decodedRegions(source: string): DecodedRegion[] {
  const regions: DecodedRegion[] = [];
  for (let match = matchAt(ESCAPE, source, 0); match; ) {
    const start = source.lastIndexOf('\n', match.index) + 1;
    const shifts: Shift[] = [];
    let [text, position, end] = ['', start, start];
    for (; match && (shifts.length === 0 || match.index < end + NEARBY); match = ESCAPE.exec(source)) {
      text += source.slice(position, match.index);
      const character = decode(match[0]);
      position = match.index + match[0].length;
      if (position > end) end = lineEnd(source, position);
      text += character;
      shifts.push({ decodedEnd: text.length, sourceEnd: position, isColour: character === '' });
    }
    regions.push({ text: text + source.slice(position, end), origin: start, shifts });
  }
  return regions;
}

/** Where an escape ends, in both texts. */
interface Shift {
  readonly decodedEnd: number;
  readonly sourceEnd: number;
  readonly isColour: boolean;
}

function decode(sequence: string): string {
  if (sequence[0] === '%') return String.fromCharCode(parseInt(sequence.slice(1), 16));
  if (sequence[0] === '&') {
    const name = sequence.slice(1, -1);
    return NAMED[name] ?? String.fromCharCode(Number(name.replace('#', '0')));
  }
  if (sequence.length === 2) return NAMED[sequence.charAt(1)] ?? sequence.charAt(1);
  return sequence.includes('[') ? '' : String.fromCharCode(parseInt(sequence.slice(2), 16));
}

/** Where a span of a decoded region stands in the source. Colour codes at either edge stay outside it. */
export function sourceSpan({ origin, shifts }: DecodedRegion, { start, end }: Span): Span {
  const position = (offset: number, shift: Shift | undefined) =>
    shift ? shift.sourceEnd + offset - shift.decodedEnd : origin + offset;
  const beforeEnd = countBelow(shifts, end);
  const lastStart = position(end - 1, shifts[beforeEnd - 1]);
  const next = shifts[beforeEnd];
  const endsInEscape = next?.decodedEnd === end && !next.isColour;
  return {
    start: position(start, shifts[countBelow(shifts, start + 1) - 1]),
    end: endsInEscape ? next.sourceEnd : lastStart + 1,
  };
}

function countBelow(shifts: readonly Shift[], offset: number): number {
  let [low, high] = [0, shifts.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((shifts[middle]?.decodedEnd ?? offset) < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}
