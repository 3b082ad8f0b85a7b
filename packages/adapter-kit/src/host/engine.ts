import type { Hello } from '@carryon/core';
import { type Effect, EngineLink, type Fallback, type HostEvent, type Transport } from '@carryon/core/client';

export type Decide = (event: HostEvent) => Promise<Effect[]>;

const DEADLINE_MS = 20_000;

/** A plugin's engine, with the standby shield behind it. */
export class PluginEngine {
  readonly #link: EngineLink<unknown>;

  constructor(
    private readonly transport: Transport<unknown>,
    hello: Omit<Hello, 'protocol'>,
    private readonly standby: Fallback,
  ) {
    this.#link = new EngineLink(hello, standby);
  }

  readonly dispatch: Decide = (event) => this.#link.dispatch(this.transport, event);

  sleep(ms: number): Promise<void> {
    return this.transport.sleep(ms, new AbortController().signal);
  }

  /**
   * Does work that must not fail open, with `decide`. If it throws, or stalls for 20 s, it is done again with the standby
   * shield alone. Only if that throws too does this reject, and the text must then be withheld.
   */
  async failingClosed<T>(work: (decide: Decide) => Promise<T>, decide: Decide): Promise<T> {
    const waiting = new AbortController();
    try {
      const deadline = this.transport.sleep(DEADLINE_MS, waiting.signal);
      return await Promise.race([work(decide), deadline.then(() => Promise.reject(new Error('Too slow')))]);
    } catch {
      return await work(async (event) => this.standby.screen(event));
    } finally {
      waiting.abort();
    }
  }

  close(): Promise<void> {
    return this.#link.close();
  }
}
