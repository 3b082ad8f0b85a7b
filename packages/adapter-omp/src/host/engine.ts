import { type Effect, EngineLink, type HostEvent, type Transport } from '@carryon/core/client';
import { Standby } from '@carryon/shield/screen';
import { EXTENSION, HEADLESS } from '../declarations.ts';
import type { Context } from './api.ts';

export type Decide = (event: HostEvent) => Promise<Effect[]>;

/** One project's engine, which a conversation shares with its subagents. */
export class Engine {
  readonly #standby = new Standby();
  readonly #link: EngineLink<unknown>;

  constructor(
    readonly transport: Transport<unknown>,
    pid: number,
    { cwd, hasUI }: Context,
  ) {
    const { harness, mode, effects } = hasUI ? EXTENSION : HEADLESS;
    this.#link = new EngineLink({ harness, mode, effects, pid, cwd }, this.#standby);
  }

  readonly dispatch: Decide = (event) => this.#link.dispatch(this.transport, event);

  /** Only the shield's effects, with no other process involved. */
  readonly screen: Decide = async (event) => this.#standby.screen(event);
}
