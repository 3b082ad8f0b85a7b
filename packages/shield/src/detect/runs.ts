import { decodeBase64, encodedTextStart, forEachRun } from './base64.ts';
import { findPrivateKeys, isKeyLineWidth } from './private-keys.ts';
import { type Finding, matchAt, type Report, type Span } from './span.ts';
import { isRandom } from './values.ts';
import { isBitcoinKey } from './wallets.ts';

const DISCORD_TOKEN = /[MNO][\w-]{22,27}\.[\w-]{6}\.[\w-]{27,40}(?![\w-])/y;
const PREFIXED = /((?:[A-Za-z][A-Za-z0-9]{1,11}[_-]){1,3})([A-Za-z0-9]{24,256})(?![\w+/=-]|\.\w)/y;
const SECRET_PREFIX = /(?:^|[_-])(?:sk|key|token|tok|secret|pat|api|apikey|live|prod)[_-]/i;
/** Prefixes of object ids and public keys, which share the convention. */
const ID_PREFIX =
  /(?:^|[_-])(?:pk|pub|public|publishable|phc|id|cs|pi|ch|cus|sub|evt|acct|price|req|msg|resp|rs|fc|call|toolu|srvtoolu|chatcmpl|cmpl|run|file|org|proj|user|sess|session|thread|asst|dpl|prj|team|sha\d*|md5|hash|cache|commit|build|trace|nonce|txn?|batch|msgbatch)[_-]/i;
/** A line break with the gutter of the next line. */
const WRAP = /^\r?\n(?: {0,12}\d{1,9}[\t→])?[ \t]{0,40}/;
const LAST_LINE = new RegExp(`(${WRAP.source.slice(1)})[A-Za-z0-9+/]{1,15}(?==|\\r?\\n|$)`, 'y');

/** Finds what shows itself as a long run of letters and digits: key bodies, unlisted tokens, and encoded text. */
export function findInRuns(text: string, report: Report, scanDecoded: (decoded: string) => readonly Finding[]): void {
  let mayHoldKey = false;
  let block: Span[] = [];
  const endBlock = () => {
    if (block.length > 0) findInEncoded(text, block, report, scanDecoded);
    block = [];
  };
  forEachRun(text, (start, end) => {
    const length = end - start;
    if (length >= 23) findToken(text, start, end, report);
    mayHoldKey ||= (isKeyLineWidth(length) || isKeyLineWidth(length - 1)) && isRandom(text.slice(start, end));
    // With a grep prefix the run begins in the file's name.
    mayHoldKey ||= length > 66 && length < 128 && (text[end - 65] === '-' || text[end - 71] === '-');
    const last = block.at(-1);
    if (last && isWrapped(text, last, start)) block.push({ start, end });
    else {
      endBlock();
      const from = encodedTextStart(text, { start, end });
      if (from !== undefined) block = [{ start: from, end }];
    }
  });
  endBlock();
  if (mayHoldKey) findPrivateKeys(text, report);
}

function findToken(text: string, start: number, end: number, report: Report): void {
  const discord = text[end] === '.' && matchAt(DISCORD_TOKEN, text, start)?.[0];
  if (discord && isRandom(discord)) report('discord-token', start, start + discord.length);
  if ((end - start === 51 || end - start === 52) && isBitcoinKey(text.slice(start, end))) {
    report('bitcoin-key', start, end);
  }
  const [token, prefix = '', body = ''] = matchAt(PREFIXED, text, start) ?? [];
  if (!token || ID_PREFIX.test(prefix) || text[start - 1] === '.' || !isRandom(body)) return;
  const isMixed = /[a-z]/.test(body) && /[A-Z]/.test(body) && /\d/.test(body);
  const isLabelled = SECRET_PREFIX.test(prefix) && (isMixed || prefix.endsWith('_') || prefix.startsWith('sk'));
  if (isLabelled || (isMixed && body.length >= 32 && /^[a-z][a-z0-9_]+_$/.test(prefix))) {
    report('prefixed-token', start, start + token.length);
  }
}

function isWrapped(text: string, line: Span, nextStart: number): boolean {
  if (line.end - line.start < 60 || nextStart - line.end > 64) return false;
  const gap = text.slice(line.end, nextStart);
  return WRAP.exec(gap)?.[0] === gap;
}

/** Encoded text that holds a secret is reported whole, line by line, since a part of it would not decode. */
function findInEncoded(
  text: string,
  block: Span[],
  report: Report,
  scanDecoded: (decoded: string) => readonly Finding[],
): void {
  const last = block.at(-1);
  const tail = last && last.end - last.start >= 60 && matchAt(LAST_LINE, text, last.end);
  if (tail) block.push({ start: tail.index + (tail[1]?.length ?? 0), end: LAST_LINE.lastIndex });
  const [finding] = scanDecoded(decodeBase64(block.map(({ start, end }) => text.slice(start, end)).join('')));
  if (!finding) return;
  for (const { start, end } of block) report(finding.ruleId, start, end + text.slice(end, end + 2).search(/[^=]|$/));
}
