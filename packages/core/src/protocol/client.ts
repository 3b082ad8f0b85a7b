import { Connection, Refusal, type Transport } from './connection.ts';
import type { Effect, Hello, HostEvent } from './messages.ts';
import { PROTOCOL_VERSION } from './version.ts';

const METHOD_NOT_FOUND = -32601;
const NOT_OURS =
  "what was started did not answer as carryon's engine: check that the `carryon` on the PATH is not another tool of that name";

interface Engine<Child> {
  opened: Promise<Connection<Child>>;
  greeted: Promise<Connection<Child>>;
  /** Calls in a row that the transport failed. One is usual: it happens whenever the user cancels a hook. */
  faults: number;
}

/** The engine as an adapter sees it: started on first use, and started again if it dies or hangs. */
export class EngineClient<Child> {
  #engine: Engine<Child> | undefined;

  constructor(
    private readonly adapter: Omit<Hello, 'protocol'>,
    private readonly timeoutMs = 8000,
  ) {}

  /** Rejects if the engine cannot start, dies twice over this event, refuses it, or does not answer in time. */
  async dispatch(transport: Transport<Child>, event: HostEvent): Promise<Effect[]> {
    const waiting = new AbortController();
    try {
      const timeout = transport.sleep(this.timeoutMs, waiting.signal).then(() => undefined);
      const effects = await Promise.race([this.#send(transport, event, waiting.signal, 1), timeout]);
      if (effects) return effects;
      if (this.#engine) this.#drop(transport, this.#engine);
      throw new Error(`the engine did not answer in ${this.timeoutMs / 1000} s`);
    } finally {
      waiting.abort();
    }
  }

  /** Ends the engine, if one is running. A later event starts another. */
  async close(transport: Transport<Child>): Promise<void> {
    if (this.#engine) await this.#drop(transport, this.#engine);
  }

  async #send(transport: Transport<Child>, event: HostEvent, waiting: AbortSignal, retries: number): Promise<Effect[]> {
    this.#engine ??= this.#start(transport);
    const engine = this.#engine;
    let connection: Connection<Child> | undefined;
    try {
      connection = await engine.greeted;
      const { effects } = await connection.request(transport, 'event', event);
      engine.faults = 0;
      return effects;
    } catch (error) {
      if (connection && error instanceof Refusal) throw error;
      if (!connection || connection.exited || ++engine.faults > 1) this.#drop(transport, engine);
      if (!connection?.exited || retries === 0 || waiting.aborted) throw error;
      return this.#send(transport, event, waiting, retries - 1);
    }
  }

  #start(transport: Transport<Child>): Engine<Child> {
    const opened = transport.open().then((child) => new Connection(child));
    const greeted = opened.then(async (connection) => {
      const hello = { protocol: PROTOCOL_VERSION, ...this.adapter };
      const greeting = await connection.request(transport, 'hello', hello).catch((error) => {
        const isUnknown = error instanceof Refusal && error.code === METHOD_NOT_FOUND;
        if (!connection.exited && !isUnknown && !(error instanceof SyntaxError)) throw error;
      });
      if (typeof greeting?.protocol !== 'number') throw new Error(NOT_OURS);
      return connection;
    });
    return { opened, greeted, faults: 0 };
  }

  #drop(transport: Transport<Child>, engine: Engine<Child>): Promise<void> {
    if (this.#engine === engine) this.#engine = undefined;
    // It may never have started, or be gone already.
    return engine.opened.then(({ child }) => transport.close(child)).catch(() => {});
  }
}
