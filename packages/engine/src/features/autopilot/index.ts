import { effectOf } from '@carryon/core/client';
import { type Feature, withReceipts } from '../feature.ts';
import { Supervisor } from './supervisor.ts';

/** Keeps the agent at work with nobody watching, and refuses what it must not do. */
export const autopilot: Feature<Supervisor> = {
  title: 'Autopilot',
  // The supervisor catches its own faults wherever a session can safely go on.
  fails: 'closed',
  attach: (connection) => new Supervisor(connection),
  async decide(supervisor, exchange) {
    const { event } = exchange;
    const { effects, isUnattended, problems } = await supervisor.judge(event, exchange.shield, exchange.effects);
    if (effectOf(effects, 'deny')) {
      // A refused call is neither restored nor asked about.
      exchange.effects = [];
      exchange.isRefused = true;
    }
    exchange.effects.push(...withReceipts(supervisor.connection, event, effects));
    exchange.problems.push(...problems);
    exchange.isUnattended = isUnattended;
    exchange.isGuarded = supervisor.isGuarding;
    exchange.isPaused =
      event.type === 'turn-end' && !effectOf(effects, 'continue') && (isUnattended || effects.length > 0);
  },
  finish(_, exchange) {
    // When a relay is due as well as autopilot's next turn, that turn is the new context's first.
    const next = effectOf(exchange.effects, 'continue');
    const relay = effectOf(exchange.effects, 'relay');
    if (!next || !relay) return;
    relay.prompt = next.prompt;
    exchange.effects = exchange.effects.filter((effect) => effect !== next);
  },
  ifRejected: (supervisor, event) => supervisor.refusalOfUnchecked(event),
  commands: {
    autopilot: {
      help: 'work through a spec unattended; also status, stop and resume',
      decide: (supervisor, event) => supervisor.command(event),
    },
  },
  async stored() {
    const { countTokens } = await import('./tokens.ts');
    // Also at the end, as the transcript lagged when the last turn ended.
    return { on: { 'turn-end': countTokens, end: countTokens } };
  },
};
