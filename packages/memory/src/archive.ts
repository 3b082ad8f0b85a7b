import {
  addSkipped,
  type Baton,
  type Chunk,
  type Event,
  type Handoff,
  NONE_SKIPPED,
  type Place,
  type Skipped,
  type Store,
  type TranscriptReader,
  withoutInjections,
} from '@carryon/core';
import { rewrite, titleOf } from './rewrite.ts';

/** Replaces the secrets in every string of a JSON value. It must throw rather than return one unmasked. */
export type Mask = <T>(value: T) => T;

export interface ArchiveOptions {
  store: Store;
  /** The masking step for text that belongs to `place`. Everything that a session said or did passes through it. */
  maskFor(place: Place): Mask | Promise<Mask>;
  /** Where a session that began in `cwd` belongs. */
  placeOf(cwd: string | undefined): Promise<Place>;
  now?(): Date;
}

export interface IngestOptions {
  /** Stops at the first record of a session that this does not want. */
  only?(sessionId: string): boolean;
  onProgress?(bytesRead: number): void;
}

export interface Ingested {
  /** How many events were new. */
  events: number;
  /** The sessions that they belong to. */
  sessions: string[];
  skipped: Skipped;
}

/** The store without the writes that carry text, which go through the archive so that they are masked. */
export type GuardedStore = Omit<Store, 'append' | 'updateHandoff' | 'addReceipt' | 'reviseEvents' | 'reviseRecords'>;

/** Every session's events, and the one way by which text gets into a store. */
export class Archive {
  readonly store: GuardedStore;

  constructor(private readonly options: ArchiveOptions) {
    this.store = options.store;
  }

  /** Catches up with one transcript. It is idempotent, and safe while other processes ingest the same file. */
  async ingest(reader: TranscriptReader, path: string, options: IngestOptions = {}): Promise<Ingested> {
    const total: Ingested = { events: 0, sessions: [], skipped: NONE_SKIPPED };
    while (!(await this.#readToEnd(reader, path, options, total)));
    return total;
  }

  /** False if another process got ahead, in which case reading goes on from that one's cursor. */
  async #readToEnd(reader: TranscriptReader, path: string, { only, onProgress }: IngestOptions, total: Ingested) {
    const { store, now = () => new Date() } = this.options;
    const saved = await store.source(path);
    let { version = 0, skipped = NONE_SKIPPED } = saved ?? {};
    for await (const chunk of reader.read(path, saved?.cursor)) {
      if (only && !only(chunk.session.id)) break;
      const { cursor, session, events } = await this.#prepare(chunk);
      skipped = addSkipped({ ...skipped, unfinished: 0 }, chunk.skipped);
      const source = { path, version: ++version, cursor, skipped, readAt: now().toISOString() };
      const added = await store.append({ source, session: { ...session, harness: reader.harness }, events });
      if (added === 'conflict') return false;
      total.events += added;
      total.skipped = addSkipped(total.skipped, chunk.skipped);
      if (added > 0 && !total.sessions.includes(session.id)) total.sessions.push(session.id);
      onProgress?.(chunk.bytesRead);
    }
    return true;
  }

  async #prepare({ session: { id, ...facts }, events: raw, cursor }: Chunk) {
    const known = await this.store.session(id);
    const { project, worktree } = known?.title === undefined ? await this.options.placeOf(facts.cwd) : known;
    const mask = await this.options.maskFor({ project, worktree });
    const events = raw.map((event) => mask(unrecalled(event)));
    const session = { id, project, worktree, ...mask(facts), title: titleOf(events) };
    return { session, events, cursor: mask(cursor) };
  }

  /** `value` as it may be stored or shown for `place`. */
  async masked<T>(value: T, place: Place): Promise<T> {
    return (await this.options.maskFor(place))(value);
  }

  async updateHandoff(sessionId: string, place: Place, change: (present: Handoff | undefined) => Handoff) {
    const mask = await this.options.maskFor(place);
    return this.options.store.updateHandoff(sessionId, (present) => mask(change(present)));
  }

  /**
   * Masks again all that is stored for a project, after the shield has learned more, and returns how many items
   * changed. The old text leaves no trace in the store's files. It is safe beside other processes, and to repeat.
   */
  async remask(place: Place): Promise<number> {
    const { store, maskFor } = this.options;
    return rewrite(store, await store.sessions({ project: place.project }), await maskFor(place));
  }

  /** See `Store.addReceipt`. */
  async addReceipt(receipt: Baton, place: Place, expected?: number): Promise<boolean> {
    return this.options.store.addReceipt(await this.masked(receipt, place), expected);
  }
}

/** Our own injections come back in the output of our commands and in pastes. Archived, they would be recalled again. */
function unrecalled(event: Event): Event {
  if (!('text' in event)) return event;
  const text = withoutInjections(event.text);
  return text === event.text ? event : { ...event, text: text.trim() ? text : '[history from carryon]' };
}
