import type { Effect, Hello, HostEvent } from './messages.ts';

export type EffectOf<Type extends Effect['type']> = Extract<Effect, { type: Type }>;

export function effectOf<Type extends Effect['type']>(effects: readonly Effect[], type: Type) {
  return effects.find((effect): effect is EffectOf<Type> => effect.type === type);
}

export function textsOf(effects: readonly Effect[], type: 'inject' | 'notify'): string[] {
  return effects.flatMap((effect) => (effect.type === type ? effect.text : []));
}

/**
 * `value`, or what the effects put in its place, which has the same shape. It heeds no `deny` and no `ask`: for a tool
 * call, `admit` of `@carryon/shield/screen` heeds all three.
 */
export function rewritten<T>(value: T, effects: readonly Effect[]): T {
  const rewrite = effectOf(effects, 'rewrite');
  return rewrite ? (rewrite.value as T) : value;
}

/** Whether an adapter that declares this can carry out an effect in its answer to an event. */
export function canCarry(
  { effects, effectsAt }: Pick<Hello, 'effects' | 'effectsAt'>,
  event: HostEvent['type'],
  effect: Effect['type'],
): boolean {
  return effects.includes(effect) && (effectsAt?.[event]?.includes(effect) ?? true);
}

const NO_CONSENT =
  'carryon: a placeholder cannot be used here, as this client has no safe way to ask the user. ' +
  'Use the environment variable or the file that holds the secret.';

/** The shield's verdicts, for an adapter that may not be able to ask the user. What needs consent is then refused. */
export function withConsentSettled(verdicts: Effect[], adapter: Pick<Hello, 'effects' | 'heedsGrants'>): Effect[] {
  const question = effectOf(verdicts, 'ask');
  if (!question || adapter.effects.includes('ask')) return verdicts;
  if (!adapter.heedsGrants) return [{ type: 'deny', reason: NO_CONSENT }];
  if (question.granted) return verdicts.filter((verdict) => verdict !== question);
  return [{ type: 'deny', reason: `${question.reason} This client cannot ask the user, so nothing was done.` }];
}
