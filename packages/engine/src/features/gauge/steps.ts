import type { Effect, HostEventOf, SessionEvent } from '@carryon/core';
import { percentLeft, type Reading, type Step, stepsReached } from '@carryon/gauge';
import type { GaugeSettings } from '../../config/settings/gauge.ts';
import type { Connection } from '../feature.ts';
import { gaugeLook } from './look.ts';
import { Meter } from './meter.ts';
import { autonomyNow, nudge, RELAY_BY_HAND, RELAY_PROMPT, relayOffer, suggestion } from './wording.ts';

const MOST_NOTICES = 2;
const SILENT = { show: false, thresholds: { checkpoint: -1, suggestClear: -1, handoff: -1, urgent: -1 } };

/** What is done as a context runs down. Each step is taken once in a context. */
export class Steps {
  /** Autonomous relays since the user last typed. The count lasts as long as the engine does. */
  #relays = 0;

  readonly #meter: Meter;

  constructor(readonly connection: Connection) {
    this.#meter = new Meter(connection.shields.home);
  }

  beginContext({ session, source }: HostEventOf<'start'>): void {
    if (source === 'new') this.#meter.forgetOld();
    if (source === 'compaction') this.#meter.reset(session.id);
  }

  /** Under autopilot it relays by itself, as often as that takes: the run has its own limits. */
  async effects(event: SessionEvent, given: GaugeSettings, isAutopilot = false): Promise<Effect[]> {
    const { marks, hello } = this.connection;
    const isAutonomous = isAutopilot || this.#isAutonomous(given);
    const settings = {
      ...given,
      ...(!given.enabled && !isAutonomous && SILENT),
      autonomous: isAutonomous,
      maxRelays: isAutopilot ? Number.POSITIVE_INFINITY : given.maxRelays,
    };
    if (
      ['tool-call', 'run-tool', 'question', 'agent-end', 'end'].includes(event.type) ||
      ('agent' in event && event.agent)
    )
      return [];
    if (event.type === 'tool-result') marks.set(event.session.id, 'worked');
    const reading = this.#meter.read(event.session.id, event.context);
    const steps = reading ? stepsReached(reading, settings.thresholds) : [];
    const effects = reading ? await this.#take(steps, reading, event, settings) : [];

    if (!hello.effects.includes('gauge')) return effects;
    const offer = steps.includes('handoff') && !marks.has(event.session.id, 'declined') && !isAutonomous;
    const shown = settings.show || offer ? reading : undefined;
    return [...effects, { type: 'gauge', reading: shown, look: gaugeLook(settings, process.env), offer }];
  }

  /** A person has typed, so whatever follows is no runaway loop. */
  noteTyping(): void {
    this.#relays = 0;
  }

  get #canRelay(): boolean {
    return this.connection.hello.effects.includes('relay');
  }

  #isAutonomous({ autonomous }: GaugeSettings): boolean {
    const { marks, processScope: scope } = this.connection;
    return marks.has(scope, 'autonomous') || (autonomous && !marks.has(scope, 'not autonomous'));
  }

  async #take(steps: Step[], reading: Reading, event: SessionEvent, settings: GaugeSettings): Promise<Effect[]> {
    const { marks } = this.connection;
    if (event.type !== 'tool-result' && event.type !== 'prompt' && event.type !== 'turn-end') return [];
    if (steps.includes('checkpoint') && marks.setIfNew(event.session.id, 'checkpoint'))
      void this.#save(event, 'checkpoint');

    // The harness compacts before it sends this prompt, and the agent would be warned of a context that is gone.
    if (event.type === 'prompt' && reading.tokens >= reading.threshold) return [];

    const left = `${reading.estimated ? 'about ' : ''}${percentLeft(reading)}%`;
    const isAutonomous = settings.autonomous;
    // Text added as a turn ends would start another, so the agent is told only in mid-turn, and the user only then.
    if (event.type !== 'turn-end') return this.#nudge(steps, left, event, isAutonomous);
    if (isAutonomous) return steps.includes('handoff') ? this.#relayByItself(event, settings) : [];
    return event.session.attended ? this.#notice(steps, left, event.session.id) : [];
  }

  /** The gravest step that has not been taken. Milder ones that it overtook never will be. */
  #newest(steps: Step[], sessionId: string, audience: string): Step | undefined {
    return steps.filter((step) => this.connection.marks.setIfNew(sessionId, `${step} for the ${audience}`)).at(-1);
  }

  #nudge(steps: Step[], left: string, { session }: SessionEvent, isAutonomous: boolean): Effect[] {
    const step = this.#newest(
      steps.filter((each) => each === 'handoff' || each === 'urgent'),
      session.id,
      'agent',
    );
    // A nudge asks for one of carryon's commands.
    if (!step || this.connection.hello.howToFetch !== undefined) return [];
    const wantsPlan =
      !this.#canRelay && !isAutonomous && session.attended && !this.connection.marks.has(session.id, 'declined');
    const afterwards = isAutonomous && this.#canRelay ? 'relay' : wantsPlan ? 'plan' : 'work';
    return [{ type: 'inject', text: nudge(left, step === 'urgent', afterwards) }];
  }

  #notice(steps: Step[], left: string, sessionId: string): Effect[] {
    const { marks } = this.connection;
    const step = this.#newest(
      steps.filter((each) => each !== 'checkpoint'),
      sessionId,
      'user',
    );
    if (!step || marks.has(sessionId, 'declined')) return [];
    const hasRoom = Array.from({ length: MOST_NOTICES }).some((_, count) =>
      marks.setIfNew(sessionId, `notice ${count}`),
    );
    const hasKeys = this.connection.hello.effects.includes('gauge');
    const text =
      step === 'suggestClear' ? suggestion(left) : relayOffer(left, step === 'urgent', this.#canRelay, hasKeys);
    return hasRoom ? [{ type: 'notify', text }] : [];
  }

  async #relayByItself(event: SessionEvent, { maxRelays }: GaugeSettings): Promise<Effect[]> {
    // A relayed context that did nothing has finished the work, or is too small ever to hold it.
    const isIdle = this.#relays > 0 && !this.connection.marks.has(event.session.id, 'worked');
    if (!this.#canRelay || isIdle) return [];
    if (this.#relays >= maxRelays)
      return [
        {
          type: 'notify',
          text: `Stopped after ${maxRelays} fresh contexts in a row with nothing typed, which is the limit in gauge.maxRelays.`,
        },
      ];
    this.#relays++;
    return this.relay(event);
  }

  /** The context is cleared only once its handoff is safe. */
  async relay(event: SessionEvent): Promise<Effect[]> {
    if (await this.#save(event, 'request')) {
      return [this.#canRelay ? { type: 'relay', prompt: RELAY_PROMPT } : { type: 'reply', text: RELAY_BY_HAND }];
    }
    const text = 'No handoff could be written, so the context was left as it is.';
    return [{ type: event.type === 'command' ? 'reply' : 'notify', text }];
  }

  /** Whether the handoff was written. If the store is why not, the end of the turn reports that. */
  #save({ session }: SessionEvent, reason: 'checkpoint' | 'request'): Promise<boolean> {
    return this.connection.background({ type: 'save', session, reason }).then(
      () => true,
      () => false,
    );
  }

  silence(sessionId: string): Effect[] {
    this.connection.marks.set(sessionId, 'declined');
    return [{ type: 'reply', text: 'No more notices until the context is cleared or compacted.' }];
  }

  switchAutonomy(args: string, settings: GaugeSettings): Effect[] {
    const { marks, processScope } = this.connection;
    if (!['', 'on', 'off'].includes(args)) return [{ type: 'reply', text: 'Give "on", "off" or nothing.' }];
    const [set, unset] = args === 'off' ? ['not autonomous', 'autonomous'] : ['autonomous', 'not autonomous'];
    marks.remove(processScope, unset);
    marks.set(processScope, set);
    return [{ type: 'reply', text: autonomyNow(this.#isAutonomous(settings), this.#canRelay) }];
  }
}
