import type { Connect } from '@carryon/adapter-kit';
import type { Hello, HostEvent } from '@carryon/core';

/**
 * The sessions that one engine serves, which are several if their hooks all have one environment. Each keeps its own
 * connection from hook to hook, and with it what is waiting for its next event.
 */
export class Sessions {
  readonly #open = new Map<string, { hello: string; connection: ReturnType<Connect> } | undefined>();

  constructor(
    private readonly connect: Connect,
    first: string,
  ) {
    this.#open.set(first, undefined);
  }

  get haveAllEnded(): boolean {
    return this.#open.size === 0;
  }

  dispatch(hello: Hello, event: HostEvent): ReturnType<ReturnType<Connect>['dispatch']> {
    if (!('session' in event)) return this.connect(hello).dispatch(event);
    const { id } = event.session;
    let open = this.#open.get(id);
    if (open?.hello !== JSON.stringify(hello)) open = { hello: JSON.stringify(hello), connection: this.connect(hello) };
    if (event.type === 'end') this.#open.delete(id);
    else this.#open.set(id, open);
    return open.connection.dispatch(event);
  }
}
