import { type Line, linesOf } from './lines.ts';
import { matchAt, type Report, type Span } from './span.ts';
import { isWordy } from './values.ts';

export const ARMOUR_KEYWORDS = ['PRIVATE KEY', 'PRIVATE+KEY', 'SECRET KEY', 'Static key', 'Private-Lines'];

const MARKER = /(?<!-)-{4,6} ?(BEGIN|END)[ +]([A-Za-z0-9 +.#]{1,50})-{4,5}|(Private|Public)-Lines: \d+/g;
const PRIVATE_LABEL = /private|secret|static key|tls-crypt/i;
/** What may follow a line's payload: an escaped line break, the end of a string literal, or an ellipsis. */
const TRAILER = /(?:\\r)?(?:\\n)?(?:["'`][ ,;+.)\\]{0,4}|\.{3}|…)?[ \t\\]{0,8}$/;
const PAYLOAD = /(?<=(=[A-Za-z0-9+/]{4}|[A-Za-z0-9+/]*={0,2}))/y;
/** A key on one line: its line breaks became spaces, or were dropped. */
const FLATTENED = /([ ]?)([A-Za-z0-9+/]{32,}(?: [A-Za-z0-9+/]{32,})*(?: [A-Za-z0-9+/]+(?==| ?-))?={0,2})/y;
const KEY_FILE_GUTTER = /(?:\.(?:pem|key|ppk|p8)|id_(?:rsa|dsa|ecdsa|ed25519))(?:[:-]\d+)?[:-]$/;
const KEY_START = /^(?:MII...IBA(?:AK|DAN)|MHcCAQEE|MIG.AgEA|b3BlbnNzaC1rZXk)/;

/** The most lines of headers between a BEGIN line and the body. */
const HEADER_LINES = 6;
const LONG = 32;

interface Payload extends Span {
  readonly line: number;
  readonly gutter: string;
}

/** PEM wraps at 64 columns and OpenSSH at 70. */
export const KEY_LINE_WIDTHS = [64, 70];
const isKeyLineWidth = (width: number) => KEY_LINE_WIDTHS.includes(width);

/** Reports each line of every private key's body, leaving certificates, public keys and signatures alone. */
export function findPrivateKeys(text: string, report: Report): void {
  let start = 0;
  let opening: string | undefined;
  for (const { 0: marker, 1: edge, 2: label, 3: puttyLabel, index } of text.matchAll(MARKER)) {
    findInSection(text, { start, end: index }, opening, edge === 'END' ? label : undefined, report);
    start = index + marker.length;
    opening = edge === 'END' ? undefined : (label ?? puttyLabel);
  }
  findInSection(text, { start, end: text.length }, opening, undefined, report);
}

function findInSection(text: string, section: Span, opening = '', closing = '', report: Report): void {
  const flattened = PRIVATE_LABEL.test(opening) && matchAt(FLATTENED, text, section.start);
  if (flattened) report('private-key', section.start + (flattened[1]?.length ?? 0), FLATTENED.lastIndex);

  const lines = [...linesOf(text, section)];
  for (const block of blocksOf(lines)) {
    const first = block[0];
    const last = block.at(-1);
    if (!first || !last) continue;
    const label = (first.line <= HEADER_LINES && opening) || (last.line >= lines.length - 4 && closing);
    const isPrivate = label ? PRIVATE_LABEL.test(label) : isBareKey(text, block);
    if (!isPrivate) continue;
    const isClosed = closing !== '' && last.line >= lines.length - 4;
    for (const { start, end } of [...block, ...shortTail(lines, last, isClosed)]) report('private-key', start, end);
  }
}

/** Groups the long base64 lines that follow one another. A blank line may lie between, as in a split string literal. */
function blocksOf(lines: readonly Line[]): Payload[][] {
  const blocks: Payload[][] = [];
  lines.forEach((line, number) => {
    const payload = line.text.length >= LONG && payloadOf(line, number);
    if (!payload || payload.end - payload.start < LONG) return;
    const content = line.text.slice(payload.start - line.start, payload.end - line.start);
    const block = blocks.at(-1);
    const continues = number - (block?.at(-1)?.line ?? -3) <= 2;
    if (isWordy(content) && !(continues && isKeyLineWidth(content.length))) return;
    if (block && continues) block.push(payload);
    else blocks.push([payload]);
  });
  return blocks;
}

function payloadOf({ text, start }: Line, line: number): Payload | undefined {
  const end = text.length - (TRAILER.exec(text.slice(-24))?.[0].length ?? 0);
  let from = end - (matchAt(PAYLOAD, text, end)?.[1]?.length ?? 0);
  // After a backslash or percent sign it is part of an escape, and is found again once that is decoded.
  if (from === end || text[from - 1] === '\\' || text[from - 1] === '%') return undefined;
  const isAddedInDiff = text[from] === '+' && (isKeyLineWidth(end - from - 1) || (end - from) % 4 === 1);
  if (isAddedInDiff) from++;
  return { start: start + from, end: start + end, line, gutter: text.slice(0, from) };
}

/** The short last line of a body, and a PGP checksum. Without an END line, only padding tells it from a word. */
function shortTail(lines: readonly Line[], last: Payload, isClosed: boolean): Payload[] {
  const rest = isClosed ? lines.slice(last.line + 1, -1) : lines.slice(last.line + 1, last.line + 2);
  const final = lines.at(-1);
  if (isClosed && final && /^[A-Za-z0-9+/=]{2,}$/.test(final.text) && last.line < lines.length - 1) rest.push(final);
  return rest.flatMap((line) => {
    const payload = payloadOf(line, last.line + 1);
    if (!payload || payload.end - payload.start < 2) return [];
    const content = line.text.slice(payload.start - line.start);
    return isClosed || content.endsWith('=') || (content.length >= 12 && !content.includes(' ') && !isWordy(content))
      ? [payload]
      : [];
  });
}

/** Whether lines with no armour in sight, as in a partial read or a search result, come from a key. */
function isBareKey(text: string, block: readonly Payload[]): boolean {
  const full = block.filter(({ start, end, gutter }) => {
    const content = text.slice(start, end);
    const isMixedCase = /[a-z]/.test(content) && /[G-Z]/.test(content) && !content.includes('AAAAAAAAAAAAAAAA');
    return isKeyLineWidth(content.length) && isMixedCase && !/(?:sha\d+-|=|: "?)$/.test(gutter);
  });
  const [first] = full;
  if (!first) return false;
  const head = text.slice(first.start, first.end);
  if (KEY_START.test(head)) return true;
  // A certificate or public key starts with one sequence inside another.
  if (/^MII...CC|^MII.I.ANBg/.test(head)) return false;
  return (full.length >= 2 && full.length >= block.length - 1) || KEY_FILE_GUTTER.test(first.gutter);
}
