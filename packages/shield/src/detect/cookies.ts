import { matchAt, type Report } from './span.ts';
import { isRandom } from './values.ts';

export const COOKIE_KEYWORDS = ['ookie', 'OOKIE', " -b '", ' -b "'];

const HEADER = /(?:(?:ookie|OOKIE)s?(?:["']? ?[:=,] ?| )| -b )["'[]{0,2}(?=[\w.-]{1,80}=)([ !#-&(-[\]-_a-~]+)/y;
const PAIR = /(?:^|; ?)([\w.-]{1,80})=([^\s;,]+)/g;
const HARMLESS_NAME = /^(?:_ga|_gid|_gcl|_fbp|_hj|__utm|ajs_|amp_|(?:expires|path|domain|lang|locale|theme|tz)$)/i;

/** Reports the random values of the cookie header at `index`. Returns the offset where the header ends. */
export function findCookies(text: string, index: number, report: Report): number {
  const header = matchAt(HEADER, text, index);
  if (!header?.[1]) return index;
  const headerEnd = index + header[0].length;
  for (const { 0: pair, 1: name = '', 2: value = '', index: offset } of header[1].matchAll(PAIR)) {
    if (value.length < 16 || HARMLESS_NAME.test(name) || /[{(]/.test(value) || !isRandom(value)) continue;
    const end = headerEnd - header[1].length + offset + pair.length;
    report('cookie', end - value.length, end);
  }
  return headerEnd;
}
