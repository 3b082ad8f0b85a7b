import { CarryonError } from '@carryon/core';

// A program in plain JavaScript has no compiler to tell it of a slip, and `dryrun` for `dryRun` must not delete.

export const misuse = (message: string, remedy: string) => new CarryonError('usage', message, remedy);

/** Throws unless `options` is an object with none but the `known` keys, which are separated by spaces. */
export function checkOptions(options: unknown, known: string): void {
  const names = known.split(' ');
  const remedy = `The options are ${names.join(', ')}.`;
  if (typeof options !== 'object' || options === null || Array.isArray(options))
    throw misuse('The options are not an object.', remedy);
  const unknown = Object.keys(options).find((name) => !names.includes(name));
  if (unknown !== undefined) throw misuse(`There is no option "${unknown}".`, remedy);
  const { limit } = options as { limit?: unknown };
  if (limit !== undefined && !(typeof limit === 'number' && limit >= 0))
    throw misuse('The limit is not a number from 0 up.', 'Give one, or leave it out.');
}

export function checkText(value: unknown, what: string): void {
  if (typeof value !== 'string') throw misuse(`${what} is not a string.`, 'Give it before the options.');
}
