import { type KeptSecret, toKeep } from '../kept-secret.ts';
import type { Keeper } from './types.ts';

/** A keeper that lasts as long as its process. */
export function memoryKeeper(initial: readonly KeptSecret[] = []): Keeper {
  let kept = initial;
  return {
    list: () => kept,
    add(secrets) {
      for (const found of secrets) {
        const held = kept.find(({ placeholder, value }) => placeholder === found.placeholder && value === found.value);
        const next = toKeep(found, held);
        if (next) kept = [...kept.filter((other) => other !== held), next];
      }
    },
    get(placeholder) {
      const [value, rival] = new Set(
        kept.filter((secret) => secret.placeholder === placeholder).map(({ value }) => value),
      );
      return rival === undefined ? value : undefined;
    },
  };
}
