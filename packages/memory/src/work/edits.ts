import { oneLine } from '@carryon/core';
import type { Stored } from './steps.ts';

/** Text that a call replaced, and what it put there. With no `before`, it wrote over whatever was there. */
export interface Hunk {
  before?: string;
  after: string;
  /** It replaced every occurrence. */
  isEverywhere?: boolean;
  /** If it was given as a patch: that, with its headers. */
  patch?: string;
}

const OLD = /^old/i;
const NEW = /^(?:new(?!_?path)|content$|text$|file_text$)/i;
const PATCH = /^_?(?:input|patch(?:_?text)?|diff)$/i;

/** What an edit did. Harnesses agree closely enough on what to call the fields. */
export function hunksOf({ input }: Pick<Stored<'call'>, 'input'>): Hunk[] {
  if (typeof input !== 'object' || input === null) return [];
  const values: [string, unknown][] = Object.entries(input);
  const text = (name: RegExp) =>
    values.flatMap(([key, value]) => (name.test(key) && typeof value === 'string' ? value : [])).at(0);
  const [after, patch] = [text(NEW), text(PATCH)];
  const isEverywhere = values.some(([key, value]) => /^(?:replace_?)?all$/i.test(key) && value === true);
  if (after !== undefined) return [{ before: text(OLD), after, isEverywhere }];
  if (patch === undefined) return values.flatMap(([, value]) => hunksOf({ input: value }));
  const side = (signs: RegExp) =>
    patch
      .split('\n')
      .flatMap((line) => (signs.test(line) ? line.slice(1) : []))
      .join('\n');
  return [{ before: side(/^(?: |-(?!-- ))/), after: side(/^(?: |\+(?!\+\+ ))/), patch }];
}

/** The lines that a hunk took out and put in, without their indentation. */
export function changedLines({ before = '', after }: Hunk): { removed: string[]; added: string[] } {
  const linesOf = (text: string) => new Set(text.split('\n').flatMap((line) => line.trim() || []));
  const [old, fresh] = [linesOf(before), linesOf(after)];
  return { removed: [...old].filter((line) => !fresh.has(line)), added: [...fresh].filter((line) => !old.has(line)) };
}

/** What an edit changed, in a line. Mask the call first, since a secret that is cut is no longer recognised. */
export function describeEdit(call: Pick<Stored<'call'>, 'input'>, bytes: number): string {
  const changes = hunksOf(call).map(changedLines);
  const side = (which: 'removed' | 'added', room: number) =>
    oneLine(changes.flatMap((change) => change[which]).join(' '), room);
  const [removed, added] = [side('removed', bytes / 3), side('added', (2 * bytes) / 3)];
  if (removed && added) return `\`${removed}\` → \`${added}\``;
  return added ? `added \`${added}\`` : removed && `removed \`${removed}\``;
}
