import { describeError, type Effect, type Hello, type HostEvent, type HostEventOf, oneLine } from '@carryon/core';
import { canCarry } from '@carryon/core/client';
import { type Connection, canSpeak, type Exchange, type Feature, withReceipts } from '../features/feature.ts';
import type { ProjectShield } from '../secrets/project-shield.ts';
import type { Shields } from '../secrets/shields.ts';
import type { Background } from '../services/events.ts';
import { HostPlace } from '../system/host-place.ts';
import { Leases } from '../system/leases.ts';
import { Log } from '../system/log.ts';
import { Marks } from '../system/marks.ts';
import { identifyHost } from '../system/processes.ts';
import { COMMANDS, FEATURES } from './features.ts';
import { PromptReceipts } from './prompt-receipts.ts';
import { allTools, toolSpecs } from './tool-list.ts';

export interface DispatcherOptions {
  background: Background;
  shields: Shields;
  /** Whether it answers the next event too, although its adapter is a command hook and keeps no engine. */
  outlivesHooks?: boolean;
}

/** Nothing slow sits in front of a tool call, so these wait for no store. */
const BETWEEN_CALLS = new Set(['tool-call', 'tool-result', 'question', 'agent-end']);

/** Turns one harness process's events into effects. Every way of attaching to a harness ends here. */
export class Dispatcher {
  readonly #connection: Connection;
  /** What each feature keeps for this harness process, in the features' order. */
  readonly #states: Map<Feature, unknown>;
  readonly #log: Log;
  readonly #place: HostPlace;
  readonly #leases: Leases;
  readonly #prompts: PromptReceipts;

  constructor(hello: Hello, { shields, background, outlivesHooks }: DispatcherOptions) {
    const { harness, mode, effects, howToFetch, mostInjectedBytes, showsRoutine } = hello;
    const canInject = effects.includes('inject');
    const host = { harness, mode, ...identifyHost(hello), canInject, howToFetch, mostInjectedBytes, showsRoutine };
    // Only an adapter that keeps its engine has a use for a standby.
    const lifetime = effects.includes('standby') ? 'harness' : outlivesHooks ? 'hooks' : 'event';
    this.#connection = {
      hello,
      host,
      shields,
      lifetime,
      marks: new Marks(shields.home),
      processScope: JSON.stringify(host.process),
      // A baton that the start's answer cannot carry must not count as delivered.
      background: (event) =>
        background(event.type === 'start' ? { ...host, canInject: canCarry(hello, 'start', 'inject') } : host, event),
    };
    this.#log = new Log(shields.home, `${harness} ${mode}`);
    this.#place = new HostPlace(shields.home, host.process, hello.cwd);
    this.#leases = new Leases(shields.home);
    this.#prompts = new PromptReceipts(this.#connection);
    if (lifetime === 'harness') this.#leases.take(host.process, { stays: true });
    this.#states = new Map(FEATURES.map((feature) => [feature, feature.attach(this.#connection)]));
  }

  /**
   * Rejects only if the shield fails, and then the adapter must mask by itself or withhold. If anything else fails,
   * the session goes on and the user is told once. While nobody is watching, a call that cannot be judged is refused.
   */
  async dispatch(event: HostEvent): Promise<Effect[]> {
    try {
      return await this.#dispatch(event);
    } catch (error) {
      const answer = [...this.#states].flatMap(([feature, state]) => feature.ifRejected?.(state, event) ?? []);
      if (answer.length === 0) throw error;
      this.#log.crash(error);
      return answer;
    }
  }

  async #dispatch(event: HostEvent): Promise<Effect[]> {
    const { hello, host, lifetime } = this.#connection;
    if (lifetime !== 'harness') this.#leases.take(host.process, { stays: false });
    if (event.type === 'list-tools') return [{ type: 'tools', tools: await toolSpecs(hello.effects) }];
    if (event.type === 'run-tool') {
      const { feature, tool } = (await allTools()).find((each) => each.tool.name === event.name) ?? {};
      if (feature && tool && 'answer' in tool && hello.effects.includes(tool.needs))
        return tool.answer(this.#states.get(feature), event);
    }
    if (event.type === 'start') this.#beginContext(event);

    const exchange: Exchange = {
      event,
      shield: await this.#shieldFor(event),
      effects: [],
      problems: [],
      isRefused: false,
      isUnattended: false,
      isPaused: false,
      isGuarded: false,
    };
    await this.#eachFeature(exchange, (feature, state) => feature.screen?.(state, exchange));
    await this.#askStore(exchange);
    await this.#eachFeature(exchange, async (feature, state) => {
      await this.#runCommand(feature, state, exchange);
      await feature.decide?.(state, exchange);
    });
    await this.#eachFeature(exchange, (feature, state) => feature.finish?.(state, exchange));
    return this.#answer(exchange);
  }

  async #eachFeature(exchange: Exchange, step: (feature: Feature, state: unknown) => unknown): Promise<void> {
    for (const [feature, state] of this.#states) {
      try {
        await step(feature, state);
      } catch (error) {
        if (feature.fails === 'closed') throw error;
        exchange.problems.push(`${feature.title} is not working. ${describeError(error)}`);
      }
    }
  }

  async #shieldFor({ type }: HostEvent): Promise<ProjectShield> {
    const { shields, lifetime } = this.#connection;
    // The first commit gives a project its lasting id.
    const place = await (type === 'start' ? this.#place.refresh() : this.#place.get());
    // A command hook is not told of typing, so it looks for new secret files at every event.
    return shields.of(place, { thorough: lifetime !== 'harness' || type === 'typing' || type === 'start' });
  }

  #beginContext({ session, source }: HostEventOf<'start'>): void {
    const { marks } = this.#connection;
    if (source === 'new') for (const cache of [marks, this.#leases]) cache.forgetOld();
    // A compacted session keeps its id, and has lost all that it was told.
    if (source === 'compaction') marks.remove(session.id);
  }

  async #askStore({ event, isRefused, effects, problems }: Exchange): Promise<void> {
    if (!('session' in event) || isRefused || BETWEEN_CALLS.has(event.type)) return;
    if (event.type === 'turn-end' && event.outcome === 'waited') return;
    try {
      effects.push(...(await this.#connection.background(event)));
    } catch (error) {
      problems.push(`Work is not being saved. ${describeError(error)}`);
    }
  }

  async #runCommand(feature: Feature, state: unknown, { event, shield, effects, isRefused }: Exchange): Promise<void> {
    if (event.type !== 'command' || isRefused) return;
    const command = COMMANDS.get(event.name);
    if (command?.feature === feature && command.decide)
      effects.push(...withReceipts(this.#connection, event, await command.decide(state, event, shield)));
  }

  /** Keeps the effects that the adapter can carry out, and adds each problem that the user has not heard of yet. */
  #answer({ event, effects, problems, shield }: Exchange): Effect[] {
    const { hello, marks, processScope } = this.#connection;
    const possible = effects.filter(({ type }) => canCarry(hello, event.type, type));
    this.#log.activity(event, possible);
    this.#prompts.note(event, possible);
    for (const { type } of effects.filter((effect) => !possible.includes(effect))) {
      const when = hello.effects.includes(type) ? ` at ${event.type}` : '';
      const text = `The ${hello.harness} adapter (${hello.mode}) cannot carry out "${type}"${when}, so that was left undone.`;
      if (!marks.setIfNew(processScope, text)) continue;
      this.#log.problem(text);
      marks.postpone(processScope, text);
    }
    const isHeard = !hello.effects.includes('notify') || canCarry(hello, event.type, 'notify');
    if (!isHeard || (!canSpeak(event) && event.type !== 'turn-end')) return possible;
    const notices = problems
      .map((problem) => oneLine(describeError(problem), 600))
      .filter((text) => marks.setIfNew(processScope, text));
    for (const text of notices) this.#log.problem(shield.mask('log')(text));
    notices.push(...marks.takePostponed(processScope));
    return [...possible, ...notices.map((text): Effect => ({ type: 'notify', text }))];
  }
}
