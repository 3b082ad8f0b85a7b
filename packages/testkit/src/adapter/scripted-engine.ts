import { setTimeout as sleep } from 'node:timers/promises';
import { type Effect, type Hello, type HostEvent, PROTOCOL_VERSION } from '@carryon/core';
import type { Transport } from '@carryon/core/client';

type Request = { id: number } & ({ method: 'hello'; params: Hello } | { method: 'event'; params: HostEvent });

interface Child {
  input: string;
  output: string[];
}

/** Stands in for `carryon serve`: it keeps what an adapter sends, and answers as a test says. */
export class ScriptedEngine implements Transport<Child> {
  readonly requests: Request[] = [];
  answer: (event: HostEvent) => Effect[] | undefined = () => [];
  /** If set, the engine does not start, or refuses `hello`, with this message. */
  fault: { at: 'start' | 'hello'; message: string } | undefined;

  get events(): HostEvent[] {
    return this.requests.flatMap((request) => (request.method === 'event' ? request.params : []));
  }

  async open(): Promise<Child> {
    if (this.fault?.at === 'start') throw new Error(this.fault.message);
    return { input: '', output: [] };
  }

  async send(child: Child, text: string): Promise<void> {
    const lines = (child.input + text).split('\n');
    child.input = lines.pop() ?? '';
    for (const request of lines.map((line): Request => JSON.parse(line))) {
      this.requests.push(request);
      const line = `${JSON.stringify({ jsonrpc: '2.0', id: request.id, ...this.#respond(request) })}\n`;
      // In two pieces, as a pipe may give it.
      child.output.push(line.slice(0, 20), line.slice(20));
    }
  }

  #respond({ method, params }: Request): object {
    if (method === 'event') return { result: { effects: this.answer(params) ?? [] } };
    return this.fault
      ? { error: { code: -32603, message: this.fault.message } }
      : { result: { protocol: PROTOCOL_VERSION } };
  }

  async read(child: Child): Promise<string> {
    while (child.output.length === 0) await sleep(1);
    return child.output.shift() ?? '';
  }

  async close(): Promise<void> {}

  sleep(ms: number, signal: AbortSignal): Promise<void> {
    return sleep(ms, undefined, { signal });
  }
}
