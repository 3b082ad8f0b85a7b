import { isUtf8 } from 'node:buffer';

/** Where a passage starts and ends. */
export type Span = [start: number, end: number];

type Find = (text: string) => Span[];

/** A way of writing characters: where it is used, and what each such place stands for. */
interface Spelling {
  escapes: RegExp;
  read(written: string): string;
}

/** JSON within JSON within a URL, say. */
const MOST_LAYERS = 3;
/** From where one starts, in all of its layers. */
const LONGEST_ESCAPE = 16;

/** One character's bytes, in UTF-8 or else in Latin-1. */
function fromBytes(digits: string[], radix: number): string {
  const bytes = Buffer.from(digits.map((each) => Number.parseInt(each, radix)));
  return bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1');
}

const fromCode = (code: number) => (code <= 0x10ffff ? String.fromCodePoint(code) : undefined);

const CONTROLS: Record<string, string> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };
const ENTITIES: Record<string, string> = { amp: '&', apos: "'", gt: '>', lt: '<', nbsp: '\u00a0', quot: '"' };

/** As in JSON, in source code, in a shell, and in the paths that git prints. */
const BACKSLASHES: Spelling = {
  escapes:
    /\\(?:u\{\p{AHex}{1,6}\}|u\p{AHex}{4}|U\p{AHex}{8}|x[c-fC-F]\p{AHex}(?:\\x[89abAB]\p{AHex}){1,3}|x\p{AHex}{2}|3[0-7]{2}(?:\\2[0-7]{2}){1,3}|[bfnrt]|[^\p{L}\p{N}])/gu,
  read(written) {
    const rest = written.slice(1);
    if (/^u/i.test(rest)) return fromCode(Number.parseInt(rest.replace(/^u\{?/i, ''), 16)) ?? written;
    if (rest.startsWith('x')) return fromBytes(written.split('\\x').slice(1), 16);
    return rest.startsWith('3') ? fromBytes(rest.split('\\'), 8) : (CONTROLS[rest] ?? rest);
  },
};

const PERCENTS: Spelling = {
  escapes: /%[c-f][\da-f](?:%[89ab][\da-f]){1,3}|%[\da-f]{2}/gi,
  read: (written) => fromBytes(written.split('%').slice(1), 16),
};

/** A space in a URL's query. */
const PLUSES: Spelling = { escapes: /(?<=[\w.*-])\+(?=[\w%.*-])/g, read: () => ' ' };

/** XML's entities, and quotes as a shell, SQL, YAML and CSV escape them. */
const MARKUP: Spelling = {
  escapes: /&(?:#\d{1,7}|#x[\da-fA-F]{1,6}|amp|apos|gt|lt|nbsp|quot);|'\\''|''|""/g,
  read(written) {
    if (!written.startsWith('&')) return written.charAt(0);
    const name = written.slice(1, -1);
    return ENTITIES[name] ?? fromCode(Number(name.replace('#', '0'))) ?? written;
  },
};

/** See {@link plain}. */
const VARIANTS: Spelling = { escapes: /\r\n|[\u1100-\u11ff]+|\P{M}\p{M}+|\P{ASCII}/gu, read: plain };

/** With its accents composed, and its lines ended as on Unix. */
export function plain(text: string): string {
  return text.normalize('NFC').replaceAll('\r\n', '\n');
}

/**
 * The passages of `text` in which `find` finds something, as they are written or with their escapes read. What it finds
 * is at most `longest` characters long.
 */
export function inAnySpelling(text: string, longest: number, find: Find): Span[] {
  const escaped = stretchesWithEscapes(text, longest + LONGEST_ESCAPE).flatMap(([from, to]) =>
    underEscapes(text.slice(from, to), find).map(([start, end]): Span => [from + start, from + end]),
  );
  return [...find(text), ...escaped];
}

/** All that is within `reach` of where an escape may start. Most of a text is not, and need not be read again. */
function stretchesWithEscapes(text: string, reach: number): Span[] {
  const stretches: Span[] = [];
  for (const { index } of text.matchAll(/[\\%+&\r]|[\u0300-\uffff]|''|""/g)) {
    const last = stretches.at(-1);
    if (last && index - reach <= last[1]) last[1] = index + reach;
    else stretches.push([Math.max(0, index - reach), index + reach]);
  }
  return stretches;
}

function underEscapes(text: string, find: Find): Span[] {
  const seen = new Map<string, number>();
  function search(written: string, layers: number): Span[] {
    const through = (spelling: Spelling, left: number) => {
      const read = written.replace(spelling.escapes, spelling.read);
      if (read === written || (seen.get(read) ?? -1) >= left) return [];
      seen.set(read, left);
      return asWritten([...find(read), ...search(read, left)], written, spelling);
    };
    const escaped = layers > 0 ? [BACKSLASHES, PERCENTS, PLUSES, MARKUP] : [];
    return [
      ...escaped.flatMap((spelling) => through(spelling, layers - 1)),
      ...(plain(written) === written ? [] : through(VARIANTS, 0)),
    ];
  }
  return search(text, MOST_LAYERS);
}

/** Takes spans of what `written` reads as back to `written`. An escape is in a span whole, or not at all. */
function asWritten(spans: Span[], written: string, { escapes, read }: Spelling): Span[] {
  if (spans.length === 0) return spans;
  const origins: Span[] = [];
  let at = 0;
  const copyUpTo = (end: number) => {
    for (; at < end; at++) origins.push([at, at + 1]);
  };
  for (const { 0: found, index } of written.matchAll(escapes)) {
    copyUpTo(index);
    at += found.length;
    for (let left = read(found).length; left > 0; left--) origins.push([index, at]);
  }
  copyUpTo(written.length);
  return spans.map(([start, end]) => [origins[start]?.[0] ?? 0, origins[end - 1]?.[1] ?? written.length]);
}
