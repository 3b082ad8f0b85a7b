import {
  CarryonError,
  describeError,
  type Effect,
  type Hello,
  type HostEvent,
  oneLine,
  PROTOCOL_VERSION,
} from '@carryon/core';
import { isFirstTime } from './once.ts';
import type { Host } from './relay/relay.ts';
import { identifyProcess } from './system/processes.ts';

/** The part of the engine that touches the store. It may be slow and it may fail, so it can run in another thread. */
export type Background = (host: Host, event: HostEvent) => Promise<Effect[]>;

export interface DispatcherOptions {
  background: Background;
  /** Faults found at start-up, such as a broken config, which the user should hear of once. */
  problems?: unknown[];
}

/** Turns one harness process's events into effects. Every way of attaching to a harness ends here. */
export class Dispatcher {
  #host: Host | undefined;

  constructor(
    private readonly hello: Hello,
    private readonly options: DispatcherOptions,
  ) {
    if (hello.protocol !== PROTOCOL_VERSION) {
      const message = `The ${hello.harness} plugin speaks protocol ${hello.protocol}, and this engine speaks ${PROTOCOL_VERSION}.`;
      throw new CarryonError('protocol-mismatch', message, 'Upgrade carryon, then run `carryon install` again.');
    }
  }

  /** Never rejects: whatever fails, the session goes on and the user is told once. */
  async dispatch(event: HostEvent): Promise<Effect[]> {
    const { harness, mode, pid = process.ppid } = this.hello;
    this.#host ??= { harness, mode, ...identifyProcess(pid) };
    const problems = [...(this.options.problems ?? [])];
    const effects = await this.options.background(this.#host, event).catch((error: unknown) => {
      problems.push(new Error(`Work is not being saved. ${describeError(error)}`));
      return [];
    });

    const possible = effects.filter(({ type }) => this.hello.effects.includes(type));
    for (const { type } of effects.filter((effect) => !possible.includes(effect))) {
      problems.push(new Error(`The ${harness} adapter (${mode}) cannot carry out "${type}", so that was left undone.`));
    }
    // At the end, and before a compaction, a harness shows nothing: the one notice would be wasted.
    if (event.type === 'end' || event.type === 'compacting') return possible;
    const notices = problems
      .map((problem) => oneLine(describeError(problem), 600))
      .filter((text) => isFirstTime(JSON.stringify([this.#host?.process, text])));
    return [...possible, ...notices.map((text): Effect => ({ type: 'notify', text }))];
  }
}
