import { NAMED } from '../detect/escapes.ts';
import type { Span } from '../detect/span.ts';
import type { Format } from './format.ts';

type Reader = (written: string) => string;

const asItIs: Reader = (written) => written;

/** Undoes a backslash before one of `characters`, and leaves any other. */
function backslashed(characters: string): Reader {
  const pattern = new RegExp(`\\\\(${characters})`, 'g');
  const read = (_: string, escaped: string) =>
    escaped.length > 1 ? String.fromCharCode(parseInt(escaped.slice(1), 16)) : (NAMED[escaped] ?? escaped);
  return (written) => written.replace(pattern, read);
}

const fromString = backslashed('u[0-9a-fA-F]{4}|[nrt]|[\\\\"\'`$#/]');
const fromShellDouble = backslashed('[\\\\"`$]');
const fromDotenvDouble = backslashed('[nr\\\\"`$]');
const fromBackslashes = backslashed('u[0-9a-fA-F]{4}|\\W');
const fromShellSingle: Reader = (written) => written.replace(/'\\''|'"'"'/g, "'");
const fromDoubledQuotes: Reader = (written) => written.replaceAll("''", "'");
const fromDoubledDollars: Reader = (written) => written.replaceAll('$$', '$');

const fromXml: Reader = (written) =>
  written.replace(/&(?:(amp|lt|gt|quot|apos)|#(x[\da-f]{1,4}|\d{1,4}));/gi, (_, name?: string, code?: string) =>
    name ? (NAMED[name.toLowerCase()] ?? '') : String.fromCharCode(Number(`0${code}`)),
  );

const fromUrl: Reader = (written) => {
  try {
    return decodeURIComponent(written);
  } catch {
    // Its percent signs are then the value's own.
    return written;
  }
};

/** Colour codes, and the NULs of UTF-16 that was read as bytes. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
const NOISE = /\0|\x1b\[[\d;]{0,40}[A-Za-z]/g;
const MAY_BE_ESCAPED = /\\|%[\dA-Fa-f]{2}|&#?\w+;|''|'"'|\$\$|%%\{/;
const OPEN_QUOTE = /(?:^|[\s=:(,[{>])(["'`])(?:(?!\1).)*$/;
const IN_URL = /:\/\/[^\s"'<>]*$|[?&][\w.-]+=$/;
const LOOK_BACK = 300;

/**
 * The values that a stretch of text may stand for, once the escapes of its place are undone: one if that is certain,
 * and several if not. Undefined if it holds nothing like an escape. `isKnown` settles it where it accepts one.
 */
export function readingsAt(
  text: string,
  { start, end }: Span,
  format: Format,
  isKnown: (value: string) => boolean = () => false,
): string[] | undefined {
  const written = text.slice(start, end).replace(NOISE, '');
  if (!MAY_BE_ESCAPED.test(written)) return written.length < end - start ? [written] : undefined;
  const known = ALL_READERS.map((read) => read(written)).find((value) => value !== written && isKnown(value));
  // A file's own syntax says more than that both its spelling and a reading of it are known.
  if ((known !== undefined || isKnown(written)) && (format === 'text' || !isKnown(written))) return [known ?? written];

  const before = text.slice(Math.max(0, start - LOOK_BACK), start).replace(/^[\s\S]*\n/, '');
  const readings = readersFor(format, OPEN_QUOTE.exec(before)?.[1] ?? '', before).map((read) => read(written));
  return [...new Set(IN_URL.test(before) ? readings.map(fromUrl) : readings)];
}

const ALL_READERS: readonly Reader[] = [
  fromString,
  fromShellDouble,
  fromShellSingle,
  fromBackslashes,
  fromDoubledQuotes,
  fromDoubledDollars,
  fromXml,
  fromUrl,
  (written) => fromUrl(fromString(written)),
];

function readersFor(format: Format, quote: string, before: string): Reader[] {
  const isDouble = quote === '"';
  switch (format) {
    case 'dotenv':
      // Without quotes a shell drops a backslash, and dotenv and Compose keep it.
      return isDouble ? [fromDotenvDouble] : quote ? [fromShellSingle] : [asItIs, fromBackslashes];
    case 'shell':
      return [isDouble ? fromShellDouble : quote ? fromShellSingle : fromBackslashes];
    case 'yaml':
      return [isDouble ? fromString : quote ? fromDoubledQuotes : asItIs];
    case 'compose':
      return readersFor('yaml', quote, before).map((read) => (written) => fromDoubledDollars(read(written)));
    case 'hcl':
      return [(written) => fromString(written).replace(/([$%])\1\{/g, '$1{')];
    case 'toml':
      return [isDouble ? fromString : asItIs];
    case 'xml':
      return [before.endsWith('<![CDATA[') ? asItIs : fromXml];
    case 'properties':
    case 'pgpass':
      return [fromBackslashes];
    case 'sql':
    case 'powershell':
      return [fromDoubledQuotes];
    case 'json':
    case 'javascript':
    case 'python':
    case 'c':
      return /["']$/.test(before) && !quote ? [asItIs, fromString] : [/^["']$/.test(quote) ? fromString : asItIs];
    default:
      if (isDouble) return [fromString];
      if (before.endsWith('>')) return [fromXml];
      return quote || /["']$/.test(before) ? [asItIs, fromString, fromShellSingle, fromDoubledQuotes] : [asItIs];
  }
}
