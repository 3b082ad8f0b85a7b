import { EngineClient } from './client.ts';
import type { Transport } from './connection.ts';
import { type EffectOf, effectOf, withConsentSettled } from './effects.ts';
import type { Effect, Hello, HostEvent } from './messages.ts';

/** What screens in the harness's own process while the engine is down: `Standby`, from `@carryon/shield/screen`. */
export interface Fallback {
  update(state: EffectOf<'standby'>): void;
  /** What it has masked and the engine has not heard of. */
  unshared(): EffectOf<'standby'>['secrets'];
  screen(event: HostEvent): Effect[];
}

/** After this many failures in a row, the engine is tried only when a turn or a session starts or ends. */
const FAILURES_BORNE = 3;
const FREQUENT = new Set(['content', 'tool-call', 'tool-result']);
const NO_ENGINE =
  'No engine: secrets are still masked, but work is not being saved. To get it: follow Install in the carryon README. To mend it: carryon doctor --fix';
const NO_GUARD =
  'carryon: its engine does not answer and nobody is watching, so this call is refused. If that happens again, end your turn.';

/** The engine, with a fallback that answers whenever it cannot. The user is told of that once. */
export class EngineLink<Child> {
  readonly #client: EngineClient<Child>;
  #transport: Transport<Child> | undefined;
  #failures = 0;
  #toldOfFailure = false;
  #isUnattended = false;

  constructor(
    private readonly adapter: Omit<Hello, 'protocol'>,
    private readonly fallback: Fallback,
  ) {
    this.#client = new EngineClient(adapter);
  }

  /** The effects of an event. If the engine is down, only the shield's. Rejects only if the fallback fails too. */
  async dispatch(transport: Transport<Child>, event: HostEvent): Promise<Effect[]> {
    this.#transport = transport;
    if (this.#failures >= FAILURES_BORNE && FREQUENT.has(event.type)) return this.withoutEngine(event);
    try {
      const secrets = this.fallback.unshared();
      const caughtUp = secrets.length > 0 ? await this.#ask(transport, { type: 'masked', secrets }) : [];
      return [...caughtUp, ...(await this.#ask(transport, event))];
    } catch (error) {
      const notices = (await isRevoked(transport)) ? [] : this.#noteFailure(error);
      return [...this.withoutEngine(event), ...notices];
    }
  }

  /** Ends the engine, so that the host's process can exit. By default it uses the last event's transport. */
  async close(transport = this.#transport): Promise<void> {
    if (transport) await this.#client.close(transport);
  }

  async #ask(transport: Transport<Child>, event: HostEvent): Promise<Effect[]> {
    const effects = await this.#client.dispatch(transport, event);
    const state = effectOf(effects, 'standby');
    if (state) {
      this.#isUnattended = state.unattended === true;
      this.fallback.update(state);
    }
    this.#failures = 0;
    return effects;
  }

  /** The effects of an event for which the engine cannot be asked. While nobody is watching, a call is refused. */
  withoutEngine(event: HostEvent): Effect[] {
    if (event.type === 'typing') this.#isUnattended = false;
    if (this.#isUnattended && event.type === 'tool-call') return [{ type: 'deny', reason: NO_GUARD }];
    return withConsentSettled(this.fallback.screen(event), this.adapter);
  }

  #noteFailure(error: unknown): Effect[] {
    this.#failures++;
    if (this.#toldOfFailure) return [];
    this.#toldOfFailure = true;
    return [{ type: 'notify', text: `${NO_ENGINE} (${error instanceof Error ? error.message : error})` }];
  }
}

/** A host may cut a cancelled hook off from its whole API, which is no fault of the engine's. */
async function isRevoked(transport: Transport<unknown>): Promise<boolean> {
  try {
    await transport.sleep(1, new AbortController().signal);
    return false;
  } catch {
    return true;
  }
}
