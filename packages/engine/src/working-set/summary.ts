import { oneLine } from '@carryon/core';

const LINES_SEARCHED = 100;

/** An unindented line that opens a comment, a docstring or a Markdown heading. */
const OPENING = /^(?:\/\*+!?|\/\/+!?|#+ |-- \|?|;+ |"""|'''|<!--|\(\*+)(.*)/;
const CLOSING = /\*+[/)]|"""|'''|-->/;
const CONTINUATION = /^\s*(?:\*(?!\/)|\/\/+!?|#+|--|;+)?/;
const BOILERPLATE =
  /copyright|licen[sc]e|spdx-|^@|-\*-|coding[:=]|^<reference|^go:|frozen_string|\b(?:eslint|biome|prettier|pylint|ruff|shellcheck|noqa|todo)\b/i;
/** What may stand above a comment that is about the whole file. */
const PREAMBLE = /^\s*$|^(?:#!|<\?|['"]use )/;
/** A function or class that other files can use. Its name is the group. */
const PUBLIC_DEFINITION =
  /^(?:(?:export|pub|public) (?:\w+ )*?(?:function\*?|class|fn|struct)|func|class|def) (\p{L}[\p{L}\d_]*)/u;

/**
 * The first sentence of the comment or heading that opens a file; or else of the one on its first public function or
 * class, after that name; or else the file's length.
 */
export function summarise(text: string): string {
  const lines = text.split(/\r?\n/);
  let isAtTop = true;
  for (let index = 0; index < Math.min(lines.length, LINES_SEARCHED); index++) {
    const comment = commentAt(lines, index);
    if (comment.length === 0) {
      isAtTop &&= PREAMBLE.test(lines[index] ?? '');
      continue;
    }
    index += comment.length - 1;
    const words = comment.join(' ').trim();
    const name = PUBLIC_DEFINITION.exec(lines[index + 1] ?? '')?.[1];
    if (!(isAtTop || name) || !/\p{L}{2}/u.test(words) || BOILERPLATE.test(words)) continue;
    return oneLine(`${isAtTop ? '' : `${name}: `}${words.split(/(?<=\.) /)[0]}`, 120);
  }
  const count = lines.length - Number(lines.at(-1) === '');
  return `${count} line${count === 1 ? '' : 's'}`;
}

/** The lines of the comment that opens at `index`, without their markers. */
function commentAt(lines: string[], index: number): string[] {
  const first = lines[index] ?? '';
  const opened = OPENING.exec(first)?.[1];
  if (opened === undefined) return [];
  const isBlock = /^(?:\/\*|"""|'''|<!--|\(\*)/.test(first);
  const following = lines.slice(index + 1, index + LINES_SEARCHED);
  const end = isBlock
    ? [opened, ...following].findIndex((line) => CLOSING.test(line))
    : following.findIndex((line) => line[0] !== first[0]);
  const rest = following.slice(0, end < 0 ? undefined : end).map((line) => line.replace(CONTINUATION, ''));
  return [opened, ...rest].map((line) => (line.split(CLOSING)[0] ?? '').replace(/[-=*#]{3,}/g, '').trim());
}
