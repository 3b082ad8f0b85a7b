import { effectOf } from '@carryon/core/client';
import type { Feature } from '../feature.ts';
import { leaveToProxy, refuseWithoutProxy } from './behind-proxy.ts';
import { Briefing } from './briefing.ts';
import { FirstMasking } from './first-masking.ts';
import { screenEvent } from './stage.ts';

/** Masks what goes to the model, and restores what comes back. If it fails, the adapter must mask by itself or withhold. */
export const shield: Feature<{ briefing: Briefing; firstMasking: FirstMasking }> = {
  title: 'The shield',
  fails: 'closed',
  attach: (connection) => ({ briefing: new Briefing(connection), firstMasking: new FirstMasking(connection) }),
  screen({ briefing: { connection }, firstMasking }, exchange) {
    const { effects, masked } = screenEvent(exchange.shield, exchange.event, connection.hello);
    effects.unshift(...refuseWithoutProxy(connection, exchange));
    firstMasking.note(exchange.event, effects);
    exchange.event = masked;
    exchange.effects.push(...effects);
    exchange.problems.push(...exchange.shield.problems);
    exchange.isRefused = effectOf(effects, 'deny') !== undefined;
  },
  finish({ briefing, firstMasking }, exchange) {
    exchange.effects.push(
      ...briefing.placeholderNote(exchange),
      ...briefing.standby(exchange),
      ...firstMasking.notice(exchange),
    );
    leaveToProxy(briefing.connection, exchange);
  },
  stored: async () => ({ jobs: [(await import('./masking-job.ts')).maskingJob] }),
};
