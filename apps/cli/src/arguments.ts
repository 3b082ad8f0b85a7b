import { CarryonError } from '@carryon/core';
import { InvalidArgumentError } from '@commander-js/extra-typings';
import ms, { type StringValue } from 'ms';

/** Wrong usage that the argument parser cannot see. It exits with 2. */
export function usageError(message: string, remedy: string): CarryonError {
  return new CarryonError('usage', message, remedy);
}

export function parseCount(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

/** An ISO date, read in the user's time zone unless it names one, or a span before now. */
export function parseMoment(text: string): Date {
  // Taken for minutes, `gc --older-than 6m` would remove nearly everything.
  if (/^[\d.]+ ?m$/i.test(text))
    throw new InvalidArgumentError('That could be minutes or months. Write 30min or 180d.');
  const day = /^\d{4}-\d\d-\d\d/.exec(text)?.[0];
  // Date takes 31 February for 3 March.
  const isDate = day !== undefined && new Date(day).toJSON()?.startsWith(day);
  const span = /^[\d.]+ ?[a-z]+$/i.test(text) ? ms(text as StringValue) : Number.NaN;
  const moment = isDate ? new Date(text === day ? `${day}T00:00` : text) : new Date(Date.now() - span);
  if (Number.isNaN(moment.getTime()))
    throw new InvalidArgumentError('Give a date such as 2026-03-01, or a span such as 12h or 7d.');
  return moment;
}

/** For an option that may be given several times. */
export function collect(value: string, earlier: string[] | undefined): string[] {
  return [...(earlier ?? []), value];
}

/** For an option that takes some of `choices`, separated by commas or by giving it again. */
export function parseChoices<Choice extends string>(choices: readonly Choice[]) {
  return (text: string, earlier: Choice[] | undefined): Choice[] => {
    const named = text.split(',').map((word) => choices.find((choice) => choice === word.trim()));
    if (!named.every((choice) => choice !== undefined))
      throw new InvalidArgumentError(`Allowed choices are ${choices.join(', ')}.`);
    return [...new Set([...(earlier ?? []), ...named])];
  };
}
