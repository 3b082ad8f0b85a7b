import { join } from 'node:path';
import {
  describeError,
  type Effect,
  type Hello,
  type HostEvent,
  type HostEventOf,
  oneLine,
  type SessionEvent,
  type Worktree,
} from '@carryon/core';
import { findPlaceholders } from '@carryon/shield';
import { PLACEHOLDER_NOTE } from '@carryon/shield/screen';
import { Meter } from './gauge/meter.ts';
import { Steps } from './gauge/steps.ts';
import { Marks } from './marks.ts';
import { isFailedCommand, withoutDelay } from './memory/failures.ts';
import { toolSpecs } from './memory/tool-list.ts';
import type { BackgroundEvent, Host } from './relay/relay.ts';
import type { ProjectShield, Shields } from './shield/project-shield.ts';
import { screenEvent } from './shield/stage.ts';
import { locate } from './system/locate.ts';
import { identifyProcess } from './system/processes.ts';

/** The part of the engine that touches the store. It may be slow and it may fail, so it can run in another thread. */
export type Background = (host: Host, event: BackgroundEvent) => Promise<Effect[]>;

export interface DispatcherOptions {
  background: Background;
  shields: Shields;
}

/** Events whose answer can add text for the model, and a line for the user. */
const SPEAKING = new Set(['start', 'prompt', 'command', 'tool-result']);

/** Turns one harness process's events into effects. Every way of attaching to a harness ends here. */
export class Dispatcher {
  readonly #host: Host;
  readonly #marks: Marks;
  readonly #meter: Meter;
  readonly #steps: Steps;
  #place: Promise<Worktree> | undefined;
  #standby: { shield: ProjectShield; secrets: unknown } | undefined;
  #owesNote = false;

  constructor(
    private readonly hello: Hello,
    private readonly options: DispatcherOptions,
  ) {
    const { harness, mode, pid = process.ppid } = hello;
    this.#host = { harness, mode, ...identifyProcess(pid) };
    this.#marks = new Marks(join(options.shields.home.dataDir, 'marks'));
    this.#meter = new Meter(options.shields.home);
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
   * the session goes on and the user is told once.
   */
  async dispatch(event: HostEvent): Promise<Effect[]> {
    if (event.type === 'list-tools') return [{ type: 'tools', tools: toolSpecs() }];
    // The first commit gives a project its lasting id.
    if (event.type === 'start' || !this.#place) this.#place = locate(this.hello.cwd);
    const shield = await this.options.shields.of(await this.#place, {
      thorough: event.type === 'typing' || event.type === 'start',
    });
    const { effects, masked } = screenEvent(shield, event, this.hello.effects.includes('ask'));
    const problems = [...shield.problems];

    const isRefused = effects.some(({ type }) => type === 'deny');
    if (event.type === 'typing') this.#steps.noteTyping();
    const ownWords: Effect[] = [];

    if ('session' in masked && !isRefused) {
      if (masked.type === 'start') this.#beginContext(masked);
      effects.push(...(await this.#inBackground(masked, problems)));
      try {
        ownWords.push(...(await this.#steps.effects(masked, shield.setup.config.gauge)));
      } catch (error) {
        problems.push(new Error(`The gauge is not working. ${describeError(error)}`));
      }
    }
    ownWords.push(...this.#explainPlaceholders(event, effects));
    for (const effect of ownWords) {
      if (effect.type === 'inject' && 'session' in event)
        void this.#attempt({ type: 'injected', session: event.session, text: effect.text });
    }
    return this.#finish(event, [...effects, ...ownWords, ...this.#shareStandby(shield)], problems);
  }

  #beginContext({ session, source }: HostEventOf<'start'>): void {
    if (source === 'new') for (const cache of [this.#marks, this.#meter]) cache.forgetOld();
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
    if (isFailedCommand(event)) return withoutDelay(this.options.background(this.#host, event));
    if (event.type === 'tool-call' || event.type === 'tool-result') return [];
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
    if (this.#standby?.shield === shield && this.#standby.secrets === secrets) return [];
    this.#standby = { shield, secrets };
    return [{ type: 'standby', policy: shield.policy, secrets: [...secrets] }];
  }

  /** Keeps the effects that the adapter can carry out, and adds each problem that the user has not heard of yet. */
  #finish(event: HostEvent, effects: Effect[], problems: unknown[]): Effect[] {
    const { harness, mode, effects: capabilities } = this.hello;
    const possible = effects.filter(({ type }) => capabilities.includes(type));
    for (const { type } of effects.filter((effect) => !possible.includes(effect))) {
      problems.push(new Error(`The ${harness} adapter (${mode}) cannot carry out "${type}", so that was left undone.`));
    }
    if (!SPEAKING.has(event.type) && event.type !== 'turn-end') return possible;
    const notices = problems
      .map((problem) => oneLine(describeError(problem), 600))
      .filter((text) => this.#marks.isFirst(JSON.stringify(this.#host.process), text));
    return [...possible, ...notices.map((text): Effect => ({ type: 'notify', text }))];
  }
}
