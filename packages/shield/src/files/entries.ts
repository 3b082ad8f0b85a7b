import { type Line, linesOf, withoutGutter } from '../detect/lines.ts';
import { type Entry, entryAt, restOf } from './entry.ts';
import type { FileFormat } from './patterns.ts';
import { readProse, readSettings } from './settings.ts';

/**
 * The values in lines of a secret file. Readers go line by line and not through a parser, since they are given any
 * slice of a file, and must say where each value stands. A line that they do not understand counts as one value.
 */
export function entriesOf(format: FileFormat, lines: readonly Line[]): Entry[] {
  return READERS[format](lines);
}

/** The lines of a file as a viewer shows it, without their numbers if they have any. */
export function contentOf(text: string): Line[] {
  const frame = FRAMED.exec(text)?.indices?.[1];
  if (frame) return [...linesOf(text, { start: frame[0], end: frame[1] })].flatMap(withoutFramedNumber);
  const lines = [...linesOf(text)].filter((line) => line.text.trim() !== '');
  const content = lines.filter((line) => !VIEWER_NOTE.test(line.text));
  const isNumbered = content.length > 0 && content.slice(0, 3).every((line) => NUMBER.test(line.text));
  return isNumbered ? content.map(withoutGutter) : lines;
}

/** Numbered lines between tags, as opencode shows a file. What follows them is the viewer's. */
const FRAMED = /^(?:<path>.*<\/path>\n<type>file<\/type>\n<content>|<file>)\n?((?:\d+[:|] [^\n]*\n)*)\n*(?:\(|<\/)/d;

function withoutFramedNumber(line: Line): Line[] {
  const number = /^\d+[:|] /.exec(line.text)?.[0] ?? '';
  return line.text.trim() === number.trim() ? [] : [restOf(line, number.length)];
}

const NUMBER = /^[ *]*\d+[\t→:|]/;
/** What a viewer puts around numbered lines: a header such as `[.env#4F2A]`, a gap, or where to read on. */
const VIEWER_NOTE = /^(?:\[.*\]|…|\.\.\.)$/;

const READERS: Record<FileFormat, (lines: readonly Line[]) => Entry[]> = {
  settings: readSettings,
  json: (lines) => lines.flatMap(readJson),
  xml: (lines) => lines.flatMap(readXml),
  fields: (lines) => lines.flatMap(readFields),
  armoured: readArmoured,
  lines: (lines) =>
    lines.flatMap((line) => (line.text.startsWith('# ') ? readProse(line) : entryAt(line, 0, 'secret'))),
  opaque: () => [],
};

const JSON_TOKEN = /"((?:[^"\\]|\\.)*)("\s*:|"|\\?$)|[^\s"{}[\],:]+/g;

function readJson(line: Line): Entry[] {
  let name = '';
  return [...line.text.matchAll(JSON_TOKEN)].flatMap(({ 0: token, 1: content, 2: ending, index }) => {
    if (content === undefined) return entryAt(line, index, name, index + token.length);
    if (!ending?.endsWith(':')) return entryAt(line, index + 1, name, index + 1 + content.length);
    name = content;
    return [];
  });
}

const XML_VALUE = /(?<![\w:.-])([\w:.-]+)=(?:"([^"]*)"|'([^']*)')|(?:<([\w:.-]+)>|>|^)(<!\[CDATA\[.*|[^<>"]+(?=<|$))/g;

function readXml(line: Line): Entry[] {
  return [...line.text.matchAll(XML_VALUE)].flatMap(
    ({ 0: all, 1: attribute, 2: double, 3: single, 4: element, 5: content, index }) => {
      const value = double ?? single ?? content ?? '';
      const end = index + all.length - (attribute ? 1 : 0);
      return entryAt(line, end - value.length, attribute ?? element ?? '', end);
    },
  );
}

const NETRC_LINE = /^\s*(?:machine|default|login|password|account|port)(?:\s|$)/;
const NETRC_SECRET = /\b(?:password|account)\s+("[^"]*"|\S+)/g;
/** A URL with credentials, a PostgreSQL password line, or a user with a password hash. */
const RECORD = /^\w+:\/\/[^:@]*:(.*)@[^@]*$|^[^:]*:(?:\d+|\*):[^:]*:[^:]*:(.*)$|^[\w.@-]+:(?!\/\/)(.*)$/d;

function readFields(line: Line): Entry[] {
  if (NETRC_LINE.test(line.text)) {
    return [...line.text.matchAll(NETRC_SECRET)].flatMap(({ 0: all, 1: value = '', index }) =>
      entryAt(line, index + all.length - value.length, 'password', index + all.length),
    );
  }
  if (line.text.startsWith('# ')) return readProse(line);
  const [from, to] = RECORD.exec(line.text)?.indices?.slice(1).find(Boolean) ?? [0, line.text.length];
  return entryAt(line, from, 'password', to);
}

function readArmoured(lines: readonly Line[]): Entry[] {
  const isPublicLabel = (text = '') =>
    /CERTIFICATE|PUBLIC KEY|PARAMETERS|X509 CRL/.test(text) && !text.includes('PRIVATE');
  const firstMarker = lines.find(({ text }) => text.includes('----'))?.text;
  let isPublic = Boolean(firstMarker?.includes('END')) && isPublicLabel(firstMarker);
  return lines.flatMap((line) => {
    if (/^\s*-{4,5} ?(?:BEGIN|END) [A-Za-z0-9 ]+-{4,5}\s*$/.test(line.text)) {
      isPublic = line.text.includes('BEGIN') && isPublicLabel(line.text);
      return [];
    }
    const isHeader =
      /^(?:# |\s*(?:Proc-Type|DEK-Info|Comment|Version|Encryption|\w+-Lines|PuTTY[\w-]+): |subject=|issuer=)/.test(
        line.text,
      );
    return isPublic || isHeader ? [] : entryAt(line, 0, 'secret');
  });
}
