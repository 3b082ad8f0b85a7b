import type { Declaration, Effect } from '@carryon/core';

/** What each effect is to the user. */
const FEATURES: Record<Effect['type'], string> = {
  inject: 'batons',
  notify: 'notices',
  rewrite: 'masking',
  deny: 'refusals',
  ask: 'secrets in commands',
  standby: 'masking with no engine',
  reply: 'commands',
  relay: 'relay',
  gauge: 'gauge',
  tools: 'tools',
  answer: 'tools',
  continue: 'autopilot',
  wait: 'autopilot',
  image: 'smaller images',
};

/** Rows for a table, of what one way of attaching to a harness can and cannot do. */
export function capabilityRows({ effects, hasMcpTools, unmasked = [] }: Declaration): string[][] {
  const has = new Set(effects.map((type) => FEATURES[type]));
  if (hasMcpTools) has.add(FEATURES.tools);
  const lacks = new Set(Object.values(FEATURES).filter((feature) => !has.has(feature)));
  return Object.entries({ Has: [...has], Lacks: [...lacks], 'Not masked': unmasked })
    .filter(([, items]) => items.length > 0)
    .map(([label, items]) => [`  ${label}`, items.join(', ')]);
}
