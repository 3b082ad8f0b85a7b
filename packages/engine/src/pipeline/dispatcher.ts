import {
  describeError,
  type Effect,
  type Hello,
  type HostEvent,
  type HostEventOf,
  oneLine,
  type SessionEvent,
} from '@carryon/core';
import { effectOf } from '@carryon/core/client';
import { findPlaceholders } from '@carryon/shield';
import { PLACEHOLDER_NOTE } from '@carryon/shield/screen';
import { Supervisor } from '../features/autopilot/supervisor.ts';
import { Meter } from '../features/gauge/meter.ts';
import { Steps } from '../features/gauge/steps.ts';
import { Images } from '../features/images/images.ts';
import { Asides } from '../features/recall/asides.ts';
import { screenEvent } from '../features/shield/stage.ts';
import type { Host } from '../handoffs/runs.ts';
import type { ProjectShield } from '../secrets/project-shield.ts';
import type { Shields } from '../secrets/shields.ts';
import { HostPlace } from '../system/host-place.ts';
import { Leases } from '../system/leases.ts';
import { Log } from '../system/log.ts';
import { Marks } from '../system/marks.ts';
import { identifyProcess } from '../system/processes.ts';
import type { BackgroundEvent } from './background.ts';

/** The part of the engine that touches the store. It may be slow and it may fail, so it can run in another thread. */
export type Background = (host: Host, event: BackgroundEvent) => Promise<Effect[]>;

export interface DispatcherOptions {
  background: Background;
  shields: Shields;
  /** Whether it answers the next event too, although its adapter is a command hook and keeps no engine. */
  outlivesHooks?: boolean;
}

/** Events whose answer can add text for the model, and a line for the user. */
const SPEAKING = new Set(['start', 'prompt', 'command', 'tool-result']);

const BETWEEN_CALLS = new Set(['tool-call', 'tool-result', 'question', 'agent-end']);

/** If the work fails, the user is to be told, and the session goes on. */
function failOpen<T>(what: string, problems: unknown[], work: Promise<T>): Promise<T | undefined> {
  return work.catch((error) => void problems.push(new Error(`${what} is not working. ${describeError(error)}`)));
}

/** When a relay is due as well as autopilot's next turn, that turn is the new context's first. */
function oneNextTurn(effects: Effect[]): Effect[] {
  const next = effectOf(effects, 'continue');
  if (!next || !effectOf(effects, 'relay')) return effects;
  return effects.flatMap((effect) =>
    effect === next ? [] : effect.type === 'relay' ? { ...effect, prompt: next.prompt } : effect,
  );
}

/** Turns one harness process's events into effects. Every way of attaching to a harness ends here. */
export class Dispatcher {
  readonly #host: Host;
  readonly #log: Log;
  readonly #marks: Marks;
  readonly #asides: Asides;
  readonly #meter: Meter;
  readonly #steps: Steps;
  readonly #supervisor: Supervisor;
  readonly #images: Images;
  readonly #place: HostPlace;
  readonly #leases: Leases;
  /** Whether the adapter keeps this engine for as long as its harness runs. */
  readonly #stays: boolean;
  #standby: { shield: ProjectShield; secrets: unknown; unattended: boolean } | undefined;
  #owesNote = false;

  constructor(
    private readonly hello: Hello,
    private readonly options: DispatcherOptions,
  ) {
    const { harness, mode, pid = process.ppid } = hello;
    this.#host = { harness, mode, ...identifyProcess(pid), canInject: hello.effects.includes('inject') };
    this.#place = new HostPlace(options.shields.home, this.#host.process, hello.cwd);
    this.#leases = new Leases(options.shields.home);
    // Only an adapter that keeps its engine has a use for a standby.
    this.#stays = hello.effects.includes('standby');
    if (this.#stays) this.#leases.take(this.#host.process, { stays: true });
    this.#log = new Log(options.shields.home, `${harness} ${mode}`);
    this.#marks = new Marks(options.shields.home);
    const lifetime = this.#stays ? 'harness' : options.outlivesHooks ? 'hooks' : 'event';
    this.#asides = new Asides((event) => options.background(this.#host, event), this.#marks, lifetime);
    this.#meter = new Meter(options.shields.home);
    this.#supervisor = new Supervisor(options.shields, this.#host.process, hello.effects);
    this.#images = new Images(options.shields.home, this.#marks, JSON.stringify(this.#host.process), hello.effects);
    this.#steps = new Steps({
      meter: this.#meter,
      marks: this.#marks,
      process: JSON.stringify(this.#host.process),
      capabilities: hello.effects,
      save: ({ session }, reason) => this.#attempt({ type: 'save', session, reason }),
    });
  }

  /**
   * Rejects only if the shield fails, and then the adapter must mask by itself or withhold. If anything else fails,
   * the session goes on and the user is told once. While nobody is watching, a call that cannot be judged is refused.
   */
  async dispatch(event: HostEvent): Promise<Effect[]> {
    try {
      return await this.#dispatch(event);
    } catch (error) {
      const refusal = this.#supervisor.refusalOfUnchecked(event, this.hello.cwd);
      if (!refusal) throw error;
      this.#log.crash(error);
      return [refusal];
    }
  }

  async #dispatch(event: HostEvent): Promise<Effect[]> {
    if (!this.#stays) this.#leases.take(this.#host.process, { stays: false });
    if (event.type === 'list-tools') {
      const { toolSpecs } = await import('../features/recall/tool-list.ts');
      return [{ type: 'tools', tools: [...toolSpecs(), ...this.#images.tools] }];
    }
    if (event.type === 'run-tool' && this.#images.tools.some(({ name }) => name === event.name))
      return this.#images.runTool(event);
    // The first commit gives a project its lasting id.
    const place = await (event.type === 'start' ? this.#place.refresh() : this.#place.get());
    const shield = await this.options.shields.of(place, {
      // A command hook is not told of typing, so it looks for new secret files at every event.
      thorough: !this.#stays || event.type === 'typing' || event.type === 'start',
    });
    const { effects, masked } = screenEvent(shield, event, this.hello.effects.includes('ask'));
    const problems = [...shield.problems];

    if (event.type === 'typing') this.#steps.noteTyping();
    const isLive = 'session' in masked && !effectOf(effects, 'deny');
    if (isLive) {
      if (masked.type === 'start') this.#beginContext(masked);
      effects.push(...(await this.#inBackground(masked, problems)));
    }

    const supervision = await this.#supervisor.judge(masked, shield, effects);
    problems.push(...supervision.problems);
    const ownWords = supervision.effects;
    // A refused call is neither restored nor asked about.
    if (effectOf(ownWords, 'deny')) effects.length = 0;
    if (isLive && !effectOf(ownWords, 'deny') && this.#host.canInject)
      effects.push(...(await this.#asides.effects(masked, shield.setup.config.memory)));
    if (isLive) {
      const gauge = this.#gauge(masked, shield, ownWords, supervision.isUnattended);
      ownWords.push(...((await failOpen('The gauge', problems, gauge)) ?? []));
    }
    if (masked.type === 'tool-result')
      ownWords.push(...(await this.#images.shrink(masked, shield.setup.config.images)));
    ownWords.push(...this.#explainPlaceholders(event, effects));
    for (const effect of ownWords) {
      if (effect.type === 'inject' && 'session' in event)
        void this.#attempt({ type: 'injected', session: event.session, text: effect.text });
    }
    return this.#finish(event, [...effects, ...oneNextTurn(ownWords), ...this.#shareStandby(shield)], problems, shield);
  }

  async #gauge(
    event: SessionEvent,
    shield: ProjectShield,
    decided: Effect[],
    isUnattended: boolean,
  ): Promise<Effect[]> {
    // A relay starts a turn, so it must not follow one that failed, or one after which autopilot waits.
    const isHeld =
      event.type === 'turn-end' &&
      !effectOf(decided, 'continue') &&
      (isUnattended || event.outcome || decided.length > 0);
    return isHeld ? [] : this.#steps.effects(event, shield.setup.config.gauge, isUnattended);
  }

  #beginContext({ session, source }: HostEventOf<'start'>): void {
    if (source === 'new') for (const cache of [this.#marks, this.#meter, this.#leases]) cache.forgetOld();
    if (source !== 'compaction') return;
    // A compacted session keeps its id, and has lost all that it was told.
    this.#marks.remove(session.id);
    this.#meter.reset(session.id);
  }

  /** Whether the background did it. If the store is why not, the end of the turn reports that. */
  #attempt(event: BackgroundEvent): Promise<boolean> {
    return this.options.background(this.#host, event).then(
      () => true,
      () => false,
    );
  }

  async #inBackground(event: SessionEvent, problems: unknown[]): Promise<Effect[]> {
    // Nothing slow sits in front of a tool call.
    if (BETWEEN_CALLS.has(event.type) || (event.type === 'turn-end' && event.outcome === 'waited')) return [];
    try {
      return await this.options.background(this.#host, event);
    } catch (error) {
      problems.push(new Error(`Work is not being saved. ${describeError(error)}`));
      return [];
    }
  }

  /** Once in each context, at the first chance after the agent has met a placeholder. */
  #explainPlaceholders(event: HostEvent, effects: Effect[]): Effect[] {
    const shown = effects.filter(({ type }) => type === 'inject' || (type === 'rewrite' && event.type !== 'tool-call'));
    this.#owesNote ||= shown.length > 0 && findPlaceholders(JSON.stringify(shown)).length > 0;
    if (!('session' in event)) return [];
    if (!this.#owesNote || !SPEAKING.has(event.type)) return [];
    this.#owesNote = false;
    const audience = ('agent' in event && event.agent) || 'main';
    return this.#marks.isFirst(event.session.id, `placeholders ${audience}`)
      ? [{ type: 'inject', text: PLACEHOLDER_NOTE }]
      : [];
  }

  #shareStandby(shield: ProjectShield): Effect[] {
    if (!this.hello.effects.includes('standby')) return [];
    const secrets = shield.keeper.list();
    const unattended = this.#supervisor.isGuarding;
    const last = this.#standby;
    if (last?.shield === shield && last.secrets === secrets && last.unattended === unattended) return [];
    this.#standby = { shield, secrets, unattended };
    return [{ type: 'standby', policy: shield.policy, secrets: [...secrets], ...(unattended && { unattended }) }];
  }

  /** Keeps the effects that the adapter can carry out, and adds each problem that the user has not heard of yet. */
  #finish(event: HostEvent, effects: Effect[], problems: unknown[], shield: ProjectShield): Effect[] {
    const { harness, mode, effects: capabilities } = this.hello;
    const possible = effects.filter(({ type }) => capabilities.includes(type));
    for (const { type } of effects.filter((effect) => !possible.includes(effect))) {
      problems.push(new Error(`The ${harness} adapter (${mode}) cannot carry out "${type}", so that was left undone.`));
    }
    this.#log.activity(event, possible);
    if (!SPEAKING.has(event.type) && event.type !== 'turn-end') return possible;
    const notices = problems
      .map((problem) => oneLine(describeError(problem), 600))
      .filter((text) => this.#marks.isFirst(JSON.stringify(this.#host.process), text));
    for (const text of notices) this.#log.problem(shield.mask('log')(text));
    return [...possible, ...notices.map((text): Effect => ({ type: 'notify', text }))];
  }
}
