import { looksLikeJson } from '../spelling/format.ts';
import { inUrl } from '../spelling/write.ts';
import { stringAround } from './languages.ts';
import { around, layer, lineAround, PLAIN, type Place, unclear, without } from './place.ts';

export const URL_PART = layer('a URL', inUrl);
const URL_PATH = layer("a URL's path", (text) => (PLAIN.test(text) && !text.includes('%') ? text : inUrl(text)));
const CONNECTION_STRING = without('a connection string', /[;'"{}\\\s]/);
const INNER_QUOTES = without('quotes inside a string', /['"`\\$\n]/);

const OPEN_URL = /\w:\/\/([^\s"'<>]*)$/;
const LOOK_BACK = 2000;

/** What a single string holds around a marker, such as a URL or JSON, whatever quotes the string itself. */
export function placeInValue(text: string, marker: string): Place {
  if (!looksLikeJson(text)) return placeInPhrase(lineAround(text, marker), marker);
  const { content, layer } = stringAround('json', text, marker);
  return [...placeInValue(content, marker), layer];
}

function placeInPhrase(text: string, marker: string): Place {
  const { before: whole, after } = around(text, marker);
  const before = whole.slice(-LOOK_BACK);
  const url = OPEN_URL.exec(before)?.[1];
  const isQuoted = /["']$/.test(before)
    ? /^\\?["']/.test(after)
    : /(?:^|[\s=:(])(["'])(?:(?!\1).)*$/.test(before) && /["']/.test(after);
  const quotes = isQuoted ? [INNER_QUOTES] : [];

  if (
    /(?:^|[; ])(?:password|pwd) ?= ?$/i.test(before) &&
    /\w=[^;]*;|(?:host|user|dbname)=/.test(text.replace(/(?:password|pwd) ?=/i, ''))
  )
    return [CONNECTION_STRING];
  if (url !== undefined) {
    const isLogin = !url.includes('/') && /^[^\s/"']*@/.test(after);
    return [isLogin || /[?#]/.test(url) ? URL_PART : URL_PATH, ...quotes];
  }
  if (/(?:^|\s)[\w.%[\]-]+=\S*&[\w.%[\]-]+=$/.test(before) || (/\w=$/.test(before) && /^&[\w.%[\]-]+=/.test(after)))
    return [URL_PART, ...quotes];
  if (/^\s*[\w./-]+ (?:.* )?--?[A-Za-z]/.test(before)) return [unclear('a command inside a string')];
  return quotes;
}
