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
