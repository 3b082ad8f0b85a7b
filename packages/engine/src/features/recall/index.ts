import type { Feature } from '../feature.ts';
import { LookUps } from './look-ups.ts';

/** Answers the agent's questions about past sessions, and says unasked what would help it. */
export const recall: Feature<LookUps> = {
  title: 'Recall',
  fails: 'open',
  attach: (connection) => new LookUps(connection),
  async decide(lookUps, { event, shield, effects, isRefused }) {
    if ('session' in event && !isRefused && lookUps.connection.host.canInject)
      effects.push(...(await lookUps.effects(event, shield.setup.config.memory)));
  },
  commands: { history: { help: 'look something up in past sessions' } },
  tools: async () => (await import('./tool-list.ts')).TOOLS,
  stored: () => import('./stored.ts'),
};
