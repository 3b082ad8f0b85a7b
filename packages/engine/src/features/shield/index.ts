import { effectOf } from '@carryon/core/client';
import type { Feature } from '../feature.ts';
import { leaveToProxy, refuseWithoutProxy } from './behind-proxy.ts';
import { Briefing } from './briefing.ts';
import { screenEvent } from './stage.ts';

/** Masks what goes to the model, and restores what comes back. If it fails, the adapter must mask by itself or withhold. */
export const shield: Feature<Briefing> = {
  title: 'The shield',
  fails: 'closed',
  attach: (connection) => new Briefing(connection),
  screen({ connection }, exchange) {
    const { effects, masked } = screenEvent(exchange.shield, exchange.event, connection.hello);
    effects.unshift(...refuseWithoutProxy(connection, exchange));
    exchange.event = masked;
    exchange.effects.push(...effects);
    exchange.problems.push(...exchange.shield.problems);
    exchange.isRefused = effectOf(effects, 'deny') !== undefined;
  },
  finish(briefing, exchange) {
    exchange.effects.push(...briefing.placeholderNote(exchange), ...briefing.standby(exchange));
    leaveToProxy(briefing.connection, exchange);
  },
  stored: async () => ({ jobs: [(await import('./masking-job.ts')).maskingJob] }),
};
