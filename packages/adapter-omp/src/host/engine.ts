import { type Effect, EngineLink, type HostEvent } from '@carryon/core/client';
import { Standby } from '@carryon/shield/screen';
import { EXTENSION, HEADLESS } from '../declarations.ts';
import type { Context } from './api.ts';
import type { Runtime } from './runtime.ts';

export type Decide = (event: HostEvent) => Promise<Effect[]>;

/** One project's engine, which a conversation shares with its subagents. */
export class Engine {
  readonly #standby = new Standby();
  readonly #link: EngineLink<unknown>;

  constructor(
    private readonly runtime: Runtime,
    { cwd, hasUI }: Context,
  ) {
    const { harness, mode, effects } = hasUI ? EXTENSION : HEADLESS;
    this.#link = new EngineLink({ harness, mode, effects, pid: runtime.pid, cwd }, this.#standby);
  }

  readonly dispatch: Decide = (event) => this.#link.dispatch(this.runtime.transport, event);

  /** Only the shield's effects, with no other process involved. */
  readonly screen: Decide = async (event) => this.#standby.screen(event);
}
