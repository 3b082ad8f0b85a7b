import { type Feature, withReceipts } from '../feature.ts';
import { Steps } from './steps.ts';

/** Tells how much of the context is left, and has the work saved or relayed before it runs out. */
export const gauge: Feature<Steps> = {
  title: 'The gauge',
  fails: 'open',
  attach: (connection) => new Steps(connection),
  async decide(steps, { event, shield, effects, isRefused, isUnattended, isPaused }) {
    if (event.type === 'typing' || (event.type === 'prompt' && event.typed)) steps.noteTyping();
    if (!('session' in event) || isRefused) return;
    // A relay starts a turn, so it must not follow one that failed, unless autopilot goes on from that.
    const hasFailed = event.type === 'turn-end' && event.outcome && !effects.some(({ type }) => type === 'continue');
    if (isPaused || hasFailed) return;
    const own = await steps.effects(event, shield.setup.config.gauge, isUnattended);
    effects.push(...withReceipts(steps.connection, event, own));
  },
  screen(steps, { event }) {
    if (event.type === 'start') steps.beginContext(event);
  },
  commands: {
    health: {
      help: "this session's health, with each cause and what to do",
      ignoresExclusion: true,
      stored: async (services, event) => (await import('./health.ts')).healthCommand(services, event),
    },
    relay: { help: 'save the work, clear the context and go on', decide: (steps, event) => steps.relay(event) },
    autonomous: {
      help: 'go on in a fresh context, unasked, whenever this one runs low',
      decide: async (steps, { args }, { setup }) => steps.switchAutonomy(args, setup.config.gauge),
    },
    quiet: {
      help: 'stop the notices that the context is running low, for now',
      decide: async (steps, { session }) => steps.silence(session.id),
    },
  },
  async stored() {
    const { observe } = await import('./observe.ts');
    return { on: { 'turn-end': ({ session, context }, { services }) => observe(services, session.id, context) } };
  },
};
