import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { CarryonError, describeError, type TeamServer } from '@carryon/core';
import { type Copied, type DrainOptions, drain, type Route, waiting } from '@carryon/memory/internal/team';
import type { Rechecks } from './rechecks.ts';

/** Logs in to a team's server. `signal` closes the connection, also while it is being made. */
export type Connect = (url: string, signal: AbortSignal) => Promise<TeamServer>;

const CLOSING_MS = 100;

/** One server, and the projects that go to it. It connects when first needed, and again after a failure. */
export class Link {
  readonly #closing = new AbortController();
  #server: Promise<TeamServer> | undefined;
  #draining: Promise<unknown> = Promise.resolve();
  #next: Promise<Copied> | undefined;

  constructor(
    readonly url: string,
    public route: Route,
    private readonly connect: Connect,
    /** Holds why the last drain failed, for a process other than the one that tried. */
    private readonly faultFile: string,
    readonly rechecks: Rechecks,
  ) {}

  server(): Promise<TeamServer> {
    this.#server ??= this.connect(this.url, this.#closing.signal).catch((error: unknown) => {
      this.#server = undefined;
      throw error;
    });
    return this.#server;
  }

  /** Sends what is waiting. Drains take turns, and the ordinary ones that are waiting for theirs are one. */
  drain(options?: DrainOptions): Promise<Copied> {
    if (this.#next && !options) return this.#next;
    const next = this.#draining.then(async () => {
      this.#next = undefined;
      const server = await this.server();
      return this.rechecks.settle((recheck) => drain(this.route, server, { ...options, recheck }));
    });
    this.#next = next;
    this.#draining = next
      .then(
        () => rmSync(this.faultFile, { force: true }),
        (error: unknown) => this.#noteFault(error),
      )
      .catch(() => {});
    return next;
  }

  async sessionsWaiting(): Promise<number> {
    return (await waiting(this.route)).length;
  }

  lastFault(): string | undefined {
    return existsSync(this.faultFile) ? readFileSync(this.faultFile, 'utf8') : undefined;
  }

  #noteFault(error: unknown): void {
    // An outage has many wordings, and is one problem.
    const text = isUnreachable(error) ? 'It is not answering; `carryon team status` says why.' : describeError(error);
    if (!this.#closing.signal.aborted) writeFileSync(this.faultFile, text, { mode: 0o600 });
  }

  /** Cuts short whatever is under way. Nothing is lost by that. */
  async close(): Promise<void> {
    this.#closing.abort();
    // The driver never answers a request that was waiting for one of the connections.
    await within(CLOSING_MS, this.#draining).catch(() => {});
  }
}

/** How long a question waits for a server. Someone is waiting too, and this machine has part of the answer ready. */
export const PATIENCE_MS = 5000;

const isUnreachable = (error: unknown) => CarryonError.is(error) && error.code === 'server-unreachable';

/** `work`, or a rejection if it takes longer than anyone would wait. The work itself goes on. */
export async function within<T>(ms: number, work: Promise<T>): Promise<T> {
  const done = new AbortController();
  const late = sleep(ms, undefined, { signal: done.signal }).then(() => {
    const message = `The team's server has not answered within ${ms / 1000} s.`;
    throw new CarryonError('server-unreachable', message, "Check the network, and the server's load.");
  });
  return Promise.race([work, late]).finally(() => done.abort());
}
