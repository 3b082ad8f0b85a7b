import type { Declaration, Effect } from '@carryon/core';

/** What each effect lets carryon do for the user. */
const ABILITIES: Record<Effect['type'], string> = {
  inject: 'carry work over',
  notify: 'show you messages',
  rewrite: 'mask secrets',
  deny: 'refuse a tool call',
  ask: 'put a secret back into a command',
  standby: 'keep masking if it crashes',
  reply: 'answer /carryon commands',
  relay: 'start a fresh context by itself',
  gauge: 'show how full the context is',
  tools: 'give the agent its tools',
  answer: 'give the agent its tools',
  continue: 'run autopilot',
  wait: 'run autopilot',
  image: 'shrink images',
};

/** Sentences on what one way of attaching to a harness cannot do. With no such limits there are none. */
export function describeLimits({ effects, hasMcpTools, unmasked = [] }: Declaration): string[] {
  const has = new Set(effects.map((type) => ABILITIES[type]));
  if (hasMcpTools) has.add(ABILITIES.tools);
  const lacks = [...new Set(Object.values(ABILITIES))].filter((ability) => !has.has(ability));
  const either = [lacks.slice(0, -1).join(', '), lacks.at(-1)].filter(Boolean).join(' or ');
  return [
    ...(unmasked.length > 0 ? [`Secrets are not masked in: ${unmasked.join(', ')}.`] : []),
    ...(either ? [`In this agent carryon cannot ${either}.`] : []),
  ];
}
