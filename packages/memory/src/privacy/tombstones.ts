import type { Store, Tombstone } from '@carryon/core';
import type { TextTombstone } from './forgotten-text.ts';

/** Sorts after every timestamp. */
export const FOREVER = '~';

/** A store's tombstones, read once each. */
export class Tombstones {
  count = 0;
  readonly texts: TextTombstone[] = [];
  readonly #through = new Map<string, string>();

  constructor(private readonly store: Pick<Store, 'tombstones'>) {}

  /** Takes in those that any process has added since the last call. */
  async refresh(): Promise<this> {
    const known = this.count;
    const added = await this.store.tombstones(known);
    // Another call may have taken some of them in meanwhile.
    for (const tombstone of added.slice(this.count - known)) this.#add(tombstone);
    return this;
  }

  #add(tombstone: Tombstone): void {
    this.count++;
    if (tombstone.type === 'text') {
      this.texts.push(tombstone);
      return;
    }
    const key = `${tombstone.type} ${tombstone.type === 'project' ? tombstone.project : tombstone.sessionId}`;
    const through = tombstone.type === 'session' ? FOREVER : tombstone.through;
    if (through > (this.#through.get(key) ?? '')) this.#through.set(key, through);
  }

  /** The time up to which the user has had a session forgotten; empty if they have not. */
  forgotten({ id, project }: { id: string; project: string }): string {
    return this.#through.get(`session ${id}`) ?? this.#through.get(`project ${project}`) ?? '';
  }

  /** Whether this very session was forgotten, or removed for its age. */
  names(id: string): boolean {
    return this.#through.has(`session ${id}`) || this.#through.has(`expiry ${id}`);
  }

  /** The time up to which a session was removed for its age; empty if it was not. */
  expired(id: string): string {
    return this.#through.get(`expiry ${id}`) ?? '';
  }
}
