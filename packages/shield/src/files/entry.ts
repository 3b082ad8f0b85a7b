import type { Line } from '../detect/lines.ts';
import type { Span } from '../detect/span.ts';

/** A value in a secret file, within one line. */
export interface Entry extends Span {
  /** Empty when the value stands alone. */
  readonly name: string;
  /** It is free text, such as a comment or a command, in which only what looks like a secret is one. */
  readonly isProse?: true;
}

/** The text of a line from `from` to `to`, without the space around it. */
export function entryAt({ text, start }: Line, from: number, name: string, to = text.length): Entry[] {
  const value = text.slice(from, to);
  const offset = start + from + value.length - value.trimStart().length;
  return value.trim() ? [{ name, start: offset, end: offset + value.trim().length }] : [];
}

/** What is left of a line from `from` on. */
export const restOf = ({ text, start }: Line, from: number): Line => ({ text: text.slice(from), start: start + from });
