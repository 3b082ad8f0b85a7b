import type { Methods } from './messages.ts';

/**
 * How a host reaches `carryon serve`. It is passed with every call, and there is no read loop in the background,
 * because some hosts revoke their process API when the hook that was given it ends.
 */
export interface Transport<Child> {
  open(): Promise<Child>;
  /** Text from two calls must not interleave. */
  send(child: Child, text: string): Promise<void>;
  /** The next piece of standard output, or undefined once the child has exited. */
  read(child: Child): Promise<string | undefined>;
  close(child: Child): Promise<void>;
  /** Resolves after `ms`. It may reject once `signal` aborts. */
  sleep(ms: number, signal: AbortSignal): Promise<void>;
}

type Reply = { id: number; result?: unknown; error?: { message: string; code?: number } };

/** The engine is running, and answered with an error. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly code?: number,
  ) {
    super(message);
  }
}

/** One engine process. Whichever caller is waiting reads its output, and leaves the others' replies for them. */
export class Connection<Child> {
  exited = false;
  #nextId = 1;
  #partial = '';
  #reading: Promise<void> | undefined;
  readonly #replies = new Map<number, Reply>();

  constructor(readonly child: Child) {}

  async request<Name extends keyof Methods>(
    transport: Transport<Child>,
    method: Name,
    params: Methods[Name]['params'],
  ) {
    const id = this.#nextId++;
    const line = `${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`;
    // A write to a dead child fails in a different way on each host. The read that follows says what happened.
    await transport.send(this.child, line).catch(() => {});
    while (!this.#replies.has(id)) {
      if (this.exited) throw new Error('the engine exited');
      // Another caller's read may fail because its own hook was cancelled, which is no failure of this call.
      if (this.#reading) await this.#reading.catch(() => {});
      else await this.#read(transport);
    }
    const reply = this.#replies.get(id);
    this.#replies.delete(id);
    if (reply?.error) throw new Refusal(reply.error.message, reply.error.code);
    return reply?.result as Methods[Name]['result'];
  }

  #read(transport: Transport<Child>): Promise<void> {
    this.#reading = transport
      .read(this.child)
      .then((piece) => this.#take(piece))
      .finally(() => {
        this.#reading = undefined;
      });
    return this.#reading;
  }

  #take(piece: string | undefined): void {
    if (piece === undefined) this.exited = true;
    const [first = '', ...rest] = piece?.split('\n') ?? [];
    const lines = [this.#partial + first, ...rest];
    this.#partial = lines.pop() ?? '';
    // Version managers and wrapper scripts print lines of their own.
    for (const line of lines.filter((each) => each.startsWith('{'))) {
      const reply: Reply = JSON.parse(line);
      this.#replies.set(reply.id, reply);
    }
  }
}
