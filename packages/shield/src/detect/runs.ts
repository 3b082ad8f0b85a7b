import { decodeBase64, encodedTextStart } from './base64.ts';
import { findPrivateKeys, KEY_LINE_WIDTHS } from './private-keys.ts';
import { type Finding, matchAt, type Report, type Span } from './span.ts';
import type { Run } from './survey.ts';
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

type ScanDecoded = (decoded: string) => readonly Finding[];

/** Finds what shows itself as a long run of letters and digits: key bodies, unlisted tokens, and encoded text. */
export function findInRuns(text: string, runs: readonly Run[], report: Report, scanDecoded: ScanDecoded): void {
  const encoded: Span[][] = [];
  let mayHoldKey = false;
  for (const run of runs) {
    const { start, end } = run;
    if (run.hasLongTail) findPrefixedToken(text, start, report);
    if (!run.isDense) continue;
    findUnprefixedToken(text, run, report);
    mayHoldKey ||= end - start >= 64 && mayBeKeyLine(text, run);
    const lines = encoded.at(-1);
    if (lines && isWrapped(text, lines.at(-1), start)) lines.push(run);
    else {
      const from = encodedTextStart(text, run);
      if (from !== undefined) encoded.push([{ start: from, end }]);
    }
  }
  for (const lines of encoded) findInEncoded(text, lines, report, scanDecoded);
  if (mayHoldKey) findPrivateKeys(text, report);
}

/** A run takes in the marker of a diff, and the end of a grep prefix. */
function mayBeKeyLine(text: string, { start, end }: Span): boolean {
  return KEY_LINE_WIDTHS.some((width) => {
    const isWhole = end - start === width || (end - start > width && '+-'.includes(text.charAt(end - width - 1)));
    return isWhole && !/[_-]/.test(text.slice(end - width, end)) && isRandom(text.slice(end - width, end));
  });
}

function findUnprefixedToken(text: string, { start, end }: Span, report: Report): void {
  const discord = text[end] === '.' && matchAt(DISCORD_TOKEN, text, start)?.[0];
  if (discord && isRandom(discord)) report('discord-token', start, start + discord.length);
  const isWalletLength = end - start === 51 || end - start === 52;
  if (isWalletLength && isBitcoinKey(text.slice(start, end))) report('bitcoin-key', start, end);
}

function findPrefixedToken(text: string, start: number, report: Report): void {
  const [token, prefix = '', body = ''] = matchAt(PREFIXED, text, start) ?? [];
  if (!token || ID_PREFIX.test(prefix) || text[start - 1] === '.' || !isRandom(body)) return;
  const isMixed = /[a-z]/.test(body) && /[A-Z]/.test(body) && /\d/.test(body);
  const isLabelled = SECRET_PREFIX.test(prefix) && (isMixed || prefix.endsWith('_') || prefix.startsWith('sk'));
  if (isLabelled || (isMixed && body.length >= 32 && /^[a-z][a-z0-9_]+_$/.test(prefix))) {
    report('prefixed-token', start, start + token.length);
  }
}

function isWrapped(text: string, line: Span | undefined, nextStart: number): boolean {
  if (!line || line.end - line.start < 60 || nextStart - line.end > 64) return false;
  const gap = text.slice(line.end, nextStart);
  return WRAP.exec(gap)?.[0] === gap;
}

/** Encoded text that holds a secret is reported whole, line by line, since a part of it would not decode. */
function findInEncoded(text: string, block: Span[], report: Report, scanDecoded: ScanDecoded): void {
  const last = block.at(-1);
  const tail = last && last.end - last.start >= 60 && matchAt(LAST_LINE, text, last.end);
  if (tail) block.push({ start: tail.index + (tail[1]?.length ?? 0), end: LAST_LINE.lastIndex });
  const [finding] = scanDecoded(decodeBase64(block.map(({ start, end }) => text.slice(start, end)).join('')));
  if (!finding) return;
  for (const { start, end } of block) report(finding.ruleId, start, end + text.slice(end, end + 2).search(/[^=]|$/));
}
