import type { Keeper, KeptSecret } from './types.ts';

/** A keeper that lasts as long as its process. */
export function memoryKeeper(initial: readonly KeptSecret[] = []): Keeper {
  let kept = initial;
  return {
    list: () => kept,
    add(secrets) {
      for (const { placeholder, value, ruleId } of secrets) {
        const isKnown = kept.some((other) => other.placeholder === placeholder && other.value === value);
        if (!isKnown && !placeholder.endsWith('_MASKED}}')) kept = [...kept, { placeholder, value, ruleId }];
      }
    },
    get(placeholder) {
      const [match, rival] = kept.filter((secret) => secret.placeholder === placeholder);
      return rival ? undefined : match?.value;
    },
  };
}
