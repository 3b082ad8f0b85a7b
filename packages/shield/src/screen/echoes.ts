import { escapeRegExp } from '../detect/escape-regexp.ts';
import { nameOf } from '../detect/known-settings.ts';
import { asPrecaution, type Found } from '../files/secret-values.ts';
import { mapValues } from '../json.ts';
import { spellingsOf } from '../spelling/write.ts';
import { placeholdersIn } from './calls.ts';
import type { Masker } from './masker.ts';
import type { ToolCall } from './types.ts';

/** A value this long is no part of another word by chance. */
const DISTINCTIVE = 10;

/** What was put into a call can come back in its result, and a short password would not be recognised there. */
export function hideEchoes({ input }: ToolCall, result: unknown, masker: Masker): unknown {
  const placeholders = new Map<string, string>();
  for (const placeholder of placeholdersIn(input)) {
    const secret = masker.secretBehind(placeholder);
    const values = secret ? [secret.written, ...secret.readings] : [];
    for (const form of values.flatMap(spellingsOf)) if (form) placeholders.set(form, placeholder);
  }
  if (placeholders.size === 0) return result;
  const forms = [...placeholders.keys()].sort((a, b) => b.length - a.length).map(patternFor);
  // A placeholder matches first and stays, so that a short value is not found inside one.
  const pattern = new RegExp(`\\{\\{\\w+\\}\\}|${forms.join('|')}`, 'g');
  const hide = (text: string) => text.replace(pattern, (found) => placeholders.get(found) ?? found);
  // `type` tells the harness how to read the rest.
  return mapValues(result, (text, name) => (name === 'type' ? text : hide(text)));
}

/** A command that names a setting, as `echo $ADMIN_PIN` does, may print its value with no name beside it. */
export function findVariables({ action }: ToolCall, text: string, masker: Masker): Found[] {
  if (action?.type !== 'command') return [];
  const names = new Set(action.command.match(/\b[A-Z][A-Z\d_]+\b/g));
  return (names.size > 0 ? masker.knownSettings() : [])
    .filter((setting) => names.has(nameOf(setting)))
    .flatMap(({ value }) => [...text.matchAll(new RegExp(patternFor(value), 'g'))])
    .map(({ 0: value, index }) => asPrecaution({ start: index, end: index + value.length }));
}

/** A short word or number counts only where it stands alone or after a flag: not in `vitest`, nor in `app.test.ts`. */
function patternFor(value: string): string {
  const isPlain = /^(?:[A-Za-z]+|\d+)$/.test(value);
  if (!isPlain && (value.length >= DISTINCTIVE || !/^\w+$/.test(value))) return escapeRegExp(value);
  const [before, after] = isPlain ? [String.raw`\w|\w[./-]`, String.raw`\w|[./-]\w`] : [String.raw`\w`, String.raw`\w`];
  return String.raw`(?:(?<!${before})|(?<=\s-[A-Za-z]|\\n))${escapeRegExp(value)}(?!${after})`;
}
