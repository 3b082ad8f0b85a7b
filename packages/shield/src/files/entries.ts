import { type Line, linesOf, withoutGutter } from '../detect/lines.ts';
import type { Span } from '../detect/span.ts';
import { isWordy } from '../detect/values.ts';
import type { FileFormat } from './patterns.ts';

/** A value in a secret file, within one line. */
export interface Entry extends Span {
  /** Empty when the value stands alone. */
  readonly name: string;
}

/**
 * The values in a secret file. Readers go line by line and not through a parser, since they are given any slice
 * of a file, often with line numbers. A line that they do not understand counts as one value.
 */
export function entriesOf(format: FileFormat, text: string): Entry[] {
  const lines = [...linesOf(text)].filter((line) => line.text.trim() !== '');
  const content = lines.filter((line) => !VIEWER_NOTE.test(line.text));
  const isNumbered = content.length > 0 && content.slice(0, 3).every((line) => NUMBER.test(line.text));
  return READERS[format](isNumbered ? content.map(withoutGutter) : lines);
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
  lines: (lines) => lines.flatMap((line) => (line.text.startsWith('# ') ? [] : rest(line, 0, 'secret'))),
  opaque: () => [],
};

/** The text of a line from `from` to `to`, without the space around it. */
function rest({ text, start }: Line, from: number, name: string, to = text.length): Entry[] {
  const value = text.slice(from, to);
  const offset = start + from + value.length - value.trimStart().length;
  return value.trim() ? [{ name, start: offset, end: offset + value.trim().length }] : [];
}

const ASSIGNMENT =
  /^\s*(?:[#;]\s*)?(?:- |export |set )?["']?(\/\/[^\s=]+|:?[\w@][\w.@/:-]*?)["']?[ \t]*(?:=|:(?=\s|$))[ \t]*/;
const STRUCTURE =
  /^\s*(?:[#;].*|\/\/ .*|\[[\w .:"/@[\]-]*\]|[-[\]{}(),"']+|-----[A-Z ]+-----["']?|\w+ (?:"[\w.-]+" )?\{)?$/;

function readSettings(lines: readonly Line[]): Entry[] {
  let openQuote: { mark: string; name: string } | undefined;
  return lines.flatMap((line) => {
    const text = line.text.trimEnd();
    if (openQuote) {
      const { mark, name } = openQuote;
      const isLast = text.endsWith(mark);
      if (isLast) openQuote = undefined;
      return rest(line, 0, name, text.length - (isLast ? mark.length : 0));
    }
    const [lead, name = ''] = ASSIGNMENT.exec(text) ?? [];
    // A line of base64 that ends in padding also reads as an assignment.
    const isPadding =
      lead !== undefined && /^=*["']?$/.test(text.slice(lead.length)) && /^[^_.:]*$/.test(lead) && !isWordy(name);
    if (lead === undefined || isPadding)
      return STRUCTURE.test(text) ? [] : rest(line, /^\s*- /.exec(text)?.[0].length ?? 0, '');
    const isComment = /^\s*[#;]/.test(lead);
    if (isComment && !lead.includes('=')) return [];

    const written = text.slice(lead.length);
    const mark = /^(?:"""|'''|["'`])/.exec(written)?.[0];
    if (!mark) {
      const value = written.slice(0, /\s#\s/.exec(written)?.index);
      return /^(?:[|>][+-]?|[[{]|\{\}|\[\])$/.test(value)
        ? []
        : rest(line, lead.length, name, lead.length + value.length);
    }
    const from = lead.length + mark.length;
    const close = text.lastIndexOf(mark);
    if (close < from && !isComment) openQuote = { mark, name };
    const isClosed = close >= from && /^[\s,;]*(?:#.*)?$/.test(text.slice(close + mark.length));
    return rest(line, from, name, isClosed ? close : text.length);
  });
}

const JSON_TOKEN = /"((?:[^"\\]|\\.)*)("\s*:|"|\\?$)|[^\s"{}[\],:]+/g;

function readJson(line: Line): Entry[] {
  let name = '';
  return [...line.text.matchAll(JSON_TOKEN)].flatMap(({ 0: token, 1: content, 2: ending, index }) => {
    if (content === undefined) return rest(line, index, name, index + token.length);
    if (!ending?.endsWith(':')) return rest(line, index + 1, name, index + 1 + content.length);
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
      return rest(line, end - value.length, attribute ?? element ?? '', end);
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
      rest(line, index + all.length - value.length, 'password', index + all.length),
    );
  }
  if (line.text.startsWith('# ')) return [];
  const [from, to] = RECORD.exec(line.text)?.indices?.slice(1).find(Boolean) ?? [0, line.text.length];
  return rest(line, from, 'password', to);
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
    return isPublic || isHeader ? [] : rest(line, 0, 'secret');
  });
}
