import { oneLine } from '@carryon/core';

const LINES_SEARCHED = 40;

/** An unindented line that opens a comment, a docstring or a Markdown heading. */
const OPENING = /^(?:\/\*+!?|\/\/+!?|#+ |-- \|?|;+ |"""|'''|<!--|\(\*+)(.*)/;
const CLOSING = /\*+[/)]|"""|'''|-->/;
const CONTINUATION = /^\s*(?:\*(?!\/)|\/\/+!?|#+|--|;+)?/;
const BOILERPLATE =
  /copyright|licen[sc]e|spdx-|^@|-\*-|coding[:=]|^<reference|^go:|frozen_string|\b(?:eslint|biome|prettier|pylint|ruff|shellcheck|noqa|todo)\b/i;

/** The first sentence with which a file describes itself near its top, or else its length. */
export function summarise(text: string): string {
  const lines = text.split(/\r?\n/);
  for (let index = 0; index < Math.min(lines.length, LINES_SEARCHED); index++) {
    const comment = commentAt(lines, index);
    const words = comment.join(' ').trim();
    if (/\p{L}{2}/u.test(words) && !BOILERPLATE.test(words)) return oneLine(words.split(/(?<=\.) /)[0] ?? '', 120);
    index += Math.max(0, comment.length - 1);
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
