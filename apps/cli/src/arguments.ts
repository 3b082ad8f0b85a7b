import { CarryonError } from '@carryon/core';
import { InvalidArgumentError } from '@commander-js/extra-typings';

/** Wrong usage that the argument parser cannot see. It exits with 2. */
export function usageError(message: string, remedy: string): CarryonError {
  return new CarryonError('usage', message, remedy);
}

export function parseCount(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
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
