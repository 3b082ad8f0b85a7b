import type { Address, Store } from '@carryon/core';
import { mayHold } from '../search/holding.ts';
import { eventPages } from '../session-state.ts';
import { Rewriting, type RewritingOptions } from './rewrite.ts';

/** How many events are read at once from all over a project. Each is in a block of its own. */
const SCATTERED = 50;

/**
 * One step in masking a project again, of a size that the caller chooses. It can be cut short anywhere, and is safe
 * beside other processes. The old text stays in the store's files until they are purged.
 */
export class Remasking {
  readonly #rewriting: Rewriting;

  constructor(
    private readonly store: Store,
    private readonly project: string,
    private readonly options: RewritingOptions,
  ) {
    this.#rewriting = new Rewriting(store, options);
  }

  /** How many items have changed. */
  get changed(): number {
    return this.#rewriting.changed;
  }

  /** Masks the events and notes that the index finds for `texts`. False if it was no help for one of them. */
  async lookUp(texts: string[]): Promise<boolean> {
    const { store, project, options } = this;
    const found = new Map<string, Address>();
    let isHelp = true;
    for (const text of texts) {
      await options.pause?.();
      const addresses = await mayHold(store, project, text);
      isHelp &&= addresses !== undefined;
      for (const address of addresses ?? []) found.set(`${address.session} ${address.position}`, address);
    }

    const addresses = [...found.values()].sort((a, b) => a.session - b.session || a.position - b.position);
    const withNotes = new Set(addresses.filter(({ position }) => position === 0).map(({ session }) => session));
    while (addresses.length > 0) {
      await options.pause?.();
      const events = await store.eventsAt(addresses.splice(0, SCATTERED));
      for (const id of new Set(events.map(({ sessionId }) => sessionId)))
        await this.#rewriting.events(
          id,
          events.filter(({ sessionId }) => sessionId === id),
        );
    }
    const sessions = withNotes.size > 0 ? await store.statistics({ project }) : [];
    await this.#rewriting.records(sessions.filter(({ key }) => withNotes.has(key)).map(({ id }) => id));
    return isHelp;
  }

  /**
   * Reads about `most` events past `from`, with all else that is stored for their sessions. Returns where to go on
   * from, or undefined at the project's end.
   */
  async read(from: Address, most: number): Promise<Address | undefined> {
    const finished: string[] = [];
    const next = await this.#readEvents(from, most, finished);
    await this.#rewriting.records(finished);
    if (!next) await this.#rewriting.rest();
    return next;
  }

  async #readEvents(from: Address, most: number, finished: string[]): Promise<Address | undefined> {
    let count = 0;
    for (const { key, id, events } of await this.store.statistics({ project: this.project })) {
      if (key < from.session) continue;
      for await (const page of eventPages(this.#rewriting.source, id, key === from.session ? from.position : 0)) {
        await this.#rewriting.events(id, page);
        count += page.length;
        const position = page.at(-1)?.position ?? events;
        if (count >= most) return { session: key, position };
      }
      finished.push(id);
    }
    return undefined;
  }
}
