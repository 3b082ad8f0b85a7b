import {
  addSkipped,
  type Batch,
  type Baton,
  CarryonError,
  type Chunk,
  type Event,
  type Handoff,
  NONE_SKIPPED,
  type Place,
  type Recall,
  type Session,
  type Skipped,
  type Store,
  type TranscriptReader,
  withoutInjections,
} from '@carryon/core';
import { INJECTION_MARK, isOnlyInjection, shallow } from '@carryon/core/internal';
import { checked, withOwnIds } from './incoming.ts';
import { overlaid } from './overlay.ts';
import { expireSessions, forgetSessions, forgetText } from './privacy/forget.ts';
import { withoutForgotten } from './privacy/forgotten-text.ts';
import { mapText } from './privacy/map-text.ts';
import { withoutPrivate, withoutPrivateEnd } from './privacy/private-tags.ts';
import { Remasking } from './privacy/remasking.ts';
import { type RewritingOptions, rewrite, type Stale, titleOf } from './privacy/rewrite.ts';
import { type CallScreen, type Masking, screenerFor } from './privacy/screen.ts';
import { SpentTranscripts } from './privacy/spent.ts';
import { FOREVER, Tombstones } from './privacy/tombstones.ts';
import { UnscreenedReads } from './privacy/unscreened.ts';
import { outdate, reread } from './reread/reread.ts';
import { handoffEntry, indexerFor } from './search/entry.ts';
import { qualified, qualifiedChunk } from './shared-ids.ts';
import { outlasting } from './stand-ins.ts';
import { absorb } from './transfer/absorb.ts';
import type { Copied } from './transfer/copy.ts';

/** How often one ingest starts again because the transcript was rewritten under it. */
const MOST_REWRITES = 10;

/** Replaces the secrets in every string of a JSON value. It must throw rather than return one unmasked. */
export type Mask = <T>(value: T) => T;

export interface ArchiveOptions {
  store: Store;
  /** The masking step for text that belongs to `place`. Everything that a session said or did passes through it. */
  maskFor(place: Place): Mask | Promise<Mask>;
  /** The step before that, for tool calls and their results. */
  screenFor?(place: Place): CallScreen | Promise<CallScreen>;
  /**
   * @internal Undefined if all that is stored for `place` has passed that step. Until then it does so whenever it is
   * read, and this gives the sessions that a job has left half done.
   */
  unscreened?(place: Place): Stale[] | undefined;
  /** @internal Whether another machine stored this session, and so nothing is known of the steps that it passed. */
  isRemote?(sessionId: string): Promise<boolean>;
  /** Where a session that began in `cwd` belongs. */
  placeOf(cwd: string | undefined): Promise<Place>;
  /** Whether the user wants nothing from `place` stored, and nothing that was stored found. */
  excludes?(place: Place): boolean | Promise<boolean>;
  /**
   * Whether a session's `harness` is one whose transcripts are read: by default it is. Any other, such as a tool that
   * was imported from, only repeats a harness's ids.
   */
  isHarness?(name: string): boolean;
  /** Why what the store has answered so far may not be all. */
  gaps?(): string[];
  now?(): Date;
}

export interface IngestOptions {
  /** Stops at the first record of a session that this does not want. In a file of many sessions, it passes over that. */
  only?(sessionId: string): boolean;
  onProgress?(bytesRead: number): void;
  /** @internal See `Batch.sessionKey`. */
  sessionKey?: number;
  /** @internal Changes whenever the file does. With it, one that holds only what was removed is not parsed twice. */
  stamp?: string;
}

type Reader = Pick<TranscriptReader, 'harness' | 'holdsManySessions' | 'read'>;

export interface Ingested {
  /** How many events were new. */
  events: number;
  /** The sessions that they belong to. */
  sessions: string[];
  skipped: Skipped;
}

/** The store without the writes that carry or remove text, which go through the archive. */
export type GuardedStore = Omit<
  Store,
  | 'append'
  | 'updateHandoff'
  | 'addReceipt'
  | 'addRecall'
  | 'reviseEvents'
  | 'reviseRecords'
  | 'reviseRecalls'
  | 'bury'
  | 'replaceEvents'
>;

/** Every session's events, and the one way by which text gets into a store. */
export class Archive {
  readonly store: GuardedStore;
  readonly #tombstones: Tombstones;
  /** A subagent of an excluded session is excluded too, wherever it ran. */
  readonly #excluded = new Set<string>();
  readonly #spent: SpentTranscripts;
  readonly #unscreened: UnscreenedReads;

  constructor(private readonly options: ArchiveOptions) {
    const { store, unscreened, isRemote } = options;
    this.#unscreened = new UnscreenedReads(store, async (session) => {
      if (await isRemote?.(session.id)) return this.maskingOf(session);
      const stale = unscreened?.(session)?.filter(({ isScreened }) => isScreened);
      return stale && { ...(await this.maskingOf(session)), stale };
    });
    this.store = unscreened ? overlaid(store, this.#unscreened) : store;
    this.#tombstones = new Tombstones(store);
    this.#spent = new SpentTranscripts(store);
  }

  /** Catches up with one transcript. It is idempotent, and safe while other processes ingest the same file. */
  async ingest(reader: Reader, path: string, options: IngestOptions = {}): Promise<Ingested> {
    const total: Ingested = { events: 0, sessions: [], skipped: NONE_SKIPPED };
    for (let rewrites = 0; ; ) {
      try {
        if (await this.#readToEnd(reader, path, options, total)) return total;
      } catch (error) {
        const isRewritten = CarryonError.is(error) && error.code === 'transcript-changed';
        if (!isRewritten || ++rewrites > MOST_REWRITES) throw error;
      }
    }
  }

  /** @internal Whether an ingest would read the file from its start. */
  async isUnread(path: string, stamp: string): Promise<boolean> {
    return !(await this.store.source(path)) && !(await this.#spent.has(path, stamp));
  }

  /** False if another process got ahead, in which case reading goes on from that one's cursor. */
  async #readToEnd(reader: Reader, path: string, options: IngestOptions, total: Ingested) {
    const { store } = this.options;
    const { only, onProgress, sessionKey } = options;
    // A database can change while its main file does not.
    const stamp = reader.holdsManySessions ? undefined : options.stamp;
    const saved = await store.source(path);
    if (stamp && (await this.#tombstones.refresh()).count > 0 && (await this.#spent.has(path, stamp))) return true;
    let { version = 0, skipped = NONE_SKIPPED } = saved ?? {};
    let hasPassedOver = false;
    let isSpent = false;
    let hasExcluded = false;
    for await (const chunk of this.#read(reader, path, saved?.cursor)) {
      if (only && !only(chunk.session.id)) {
        if (!reader.holdsManySessions) return true;
        hasPassedOver = true;
        continue;
      }
      if (!saved && !(await this.#dropStandIns(chunk, reader.harness))) return false;
      const session = await this.#placed(chunk, reader.harness);
      const prepared = await this.#prepareRead(session, chunk.events);
      // An exclusion can be taken back, and a tombstone cannot.
      hasExcluded ||= this.#excluded.has(session.id);
      isSpent = !prepared && !hasExcluded;
      if (!prepared) continue;
      skipped = addSkipped({ ...skipped, unfinished: 0 }, chunk.skipped);
      const cursor = prepared.mask(chunk.cursor);
      const added = await store.append({
        ...prepared.batch,
        sessionKey,
        // The cursor stays before what was passed over, so that a later ingest finds it.
        source: hasPassedOver ? undefined : { path, version: ++version, cursor, skipped, readAt: this.#now() },
      });
      if (added === 'conflict') return false;
      total.events += added;
      total.skipped = addSkipped(total.skipped, chunk.skipped);
      if (added > 0 && !total.sessions.includes(session.id)) total.sessions.push(session.id);
      onProgress?.(chunk.bytesRead);
    }
    if (stamp && isSpent)
      await this.#spent.add(path, stamp, { tombstones: this.#tombstones.count, readAt: this.#now() });
    return true;
  }

  /** Makes a session that was imported from another tool the harness's own. False if another process got in between. */
  async #dropStandIns(chunk: Chunk, harness: string): Promise<boolean> {
    const { store } = this.options;
    const session = await store.session(chunk.session.id);
    const kept = session && session.harness !== harness && (await outlasting(store, session, chunk));
    if (!kept) return true;
    const { count: tombstones } = await this.#tombstones.refresh();
    if (await store.replaceEvents?.({ session, events: [], entries: new Map(), tombstones }, session.events))
      return false;
    await this.add({ ...session, harness }, kept);
    await outdate(store, session.id);
    return true;
  }

  /**
   * If an earlier version of `reader` read this transcript, reads it again and corrects what was stored. Nothing is
   * doubled, and what the transcript no longer holds stays. Call it after {@link ingest}; it is cheap when not due.
   */
  async reread(reader: TranscriptReader, path: string): Promise<void> {
    const read = () => this.#read(reader, path, undefined);
    await reread(
      this.options.store,
      { read, isOutdated: (cursor) => reader.isOutdated?.(cursor) },
      path,
      async (chunk, events) => {
        const prepared = await this.#prepareRead(await this.#placed(chunk, reader.harness), events);
        return prepared && { batch: prepared.batch, cursor: prepared.mask(chunk.cursor) };
      },
    );
  }

  /**
   * Stores events that come from no transcript, such as an export's, and returns how many were new. It brings back a
   * session that expired, but never one that was forgotten or whose project is excluded: that gives `refused`.
   * An id that the session has already is skipped. One that another session has is stored as `SESSION:ID`.
   * @throws {CarryonError} `event-invalid` or `session-invalid`, and then it has stored nothing.
   */
  async add(session: Batch['session'], events: Event[]): Promise<number | 'refused'> {
    const { store } = this.options;
    const given = checked(session, events);
    const named = () => withOwnIds(store, session.id, given, { mayBeFork: false });
    for (let total = 0, own = await named(); ; ) {
      const prepared = await this.#prepare(session, own, { withExpired: true });
      if (!prepared) return 'refused';
      const added = await store.append(prepared.batch);
      if (added === 'conflict') continue;
      total += added;
      if (added === prepared.batch.events.length) return total;
      // Another session may have taken an id since it was looked up.
      const tried = own;
      own = await named();
      if (own.every(({ id }, index) => id === tried[index]?.id)) return total;
    }
  }

  async #prepareRead(session: Batch['session'], events: Event[]) {
    const own = await withOwnIds(this.options.store, session.id, events, { mayBeFork: true });
    return this.#prepare(session, own, { withExpired: false });
  }

  /** The id by which a harness's session is stored: its own, or `ID@HARNESS` if another harness had that one first. */
  async storedId(harness: string, id: string): Promise<string> {
    const { store, isHarness = () => true } = this.options;
    const ownerOf = async (each: string) => ((await store.session(each)) ?? (await store.run(each)))?.harness;
    const owner = await ownerOf(id);
    if (owner === harness || !isHarness(harness)) return id;
    const own = qualified(id, harness);
    if (owner !== undefined && isHarness(owner)) return own;
    // The other may have been removed since, and this one too.
    return (await ownerOf(own)) || (await this.#tombstones.refresh()).names(own) ? own : id;
  }

  async *#read(reader: Reader, path: string, cursor: unknown): AsyncGenerator<Chunk> {
    for await (const chunk of reader.read(path, cursor)) {
      const isOwnId = (await this.storedId(reader.harness, chunk.session.id)) === chunk.session.id;
      yield isOwnId ? chunk : qualifiedChunk(chunk, reader.harness);
    }
  }

  async #placed({ session }: Chunk, harness: string): Promise<Batch['session']> {
    const known = await this.store.session(session.id);
    const { project, worktree } = known?.title === undefined ? await this.options.placeOf(session.cwd) : known;
    return { ...session, harness, project, worktree };
  }

  /** Undefined if nothing of it may be stored, not even a cursor. */
  async #prepare(session: Batch['session'], raw: Event[], { withExpired }: { withExpired: boolean }) {
    const { id, harness, project, worktree, cwd, branch, headless } = session;
    if (await this.excludes(session)) this.#excluded.add(id);
    const { count: tombstones } = await this.#tombstones.refresh();
    const forgotten = this.#tombstones.forgotten(session);
    const expired = withExpired ? '' : this.#tombstones.expired(id);
    const kept = raw.filter(({ at }) => at > forgotten && at > expired);
    if (this.#excluded.has(id) || forgotten === FOREVER || (raw.length > 0 && kept.length === 0)) return undefined;

    const { store } = this.options;
    const { mask, screen } = await this.maskingOf(session);
    const screened = await screenerFor(store, raw.map(bounded), screen);
    const said = kept.filter((event) => event.kind !== 'prompt' || !isOnlyInjection(event.text));
    const events = said.map((event) => mask(screened(withoutPrivateEnd(unrecalled(bounded(event))))));
    const entryOf = await indexerFor(store, events);
    const batch: Batch = {
      session: { id, harness, project, worktree, headless, ...mask({ cwd, branch }), title: titleOf(events) },
      events,
      entries: new Map(events.map((event) => [event.id, entryOf(event)])),
      tombstones,
    };
    return { batch, mask };
  }

  /** Takes out what is private, then secrets, then what was forgotten: that last could cut a secret in two. */
  async maskOf({ project, worktree }: Place): Promise<Mask> {
    const mask = await this.options.maskFor({ project, worktree });
    const { texts } = await this.#tombstones.refresh();
    return (value) => {
      const masked = mask(mapText(value, withoutPrivate));
      return texts.length > 0 ? mapText(masked, (text) => withoutForgotten(text, texts)) : masked;
    };
  }

  /** @internal What is private goes before the screen too, which could take one of its tags for a value. */
  async maskingOf({ project, worktree }: Place): Promise<Masking> {
    const mask = await this.maskOf({ project, worktree });
    const screen = await this.options.screenFor?.({ project, worktree });
    return {
      mask,
      screen: screen && {
        call: (call) => screen.call(mapText(call, withoutPrivate)),
        result: (call, text) => screen.result(call, withoutPrivate(text)),
      },
    };
  }

  /** @internal A stored receipt or recall as it may be shown for `place`. */
  async maskedRecord<Given extends Baton | Recall>(given: Given, place: Place): Promise<Given> {
    return this.masked(await this.#unscreened.quoting(given), place);
  }

  /** `value` as it may be stored or shown for `place`. */
  async masked<T>(value: T, place: Place): Promise<T> {
    return (await this.maskOf(place))(value);
  }

  /** The same archive, seen through a store that wraps this one's and may have `gaps`. */
  through(wrap: (store: Store) => Store, gaps: () => string[]): Archive {
    const { store } = this.options;
    const isRemote = async (id: string) => !(await store.session(id));
    return new Archive({ ...this.options, store: wrap(store), gaps, isRemote });
  }

  gaps(): string[] {
    return this.options.gaps?.() ?? [];
  }

  async excludes(place: Place): Promise<boolean> {
    return (await this.options.excludes?.(place)) ?? false;
  }

  async updateHandoff(sessionId: string, place: Place, change: (present: Handoff | undefined) => Handoff) {
    const mask = await this.maskOf(place);
    return this.options.store.updateHandoff(sessionId, (present) => mask(change(present)), handoffEntry);
  }

  /** See `Store.addReceipt`. */
  async addReceipt(receipt: Baton, place: Place, expected?: number): Promise<boolean> {
    return this.options.store.addReceipt(await this.masked(receipt, place), expected);
  }

  /** With no `place` there is no mask to pass, so the text is not kept. */
  async addRecall({ text, ...recall }: Recall, place?: Place): Promise<void> {
    return this.options.store.addRecall(place ? { ...recall, text: await this.masked(text, place) } : recall);
  }

  /**
   * Masks again all that is stored for a project, after the shield has learned more, and returns how many items
   * changed. The old text leaves no trace in the store's files. It is safe beside other processes, and to repeat.
   */
  async remask(place: Place): Promise<number> {
    const { mask, screen } = await this.maskingOf(place);
    return rewrite(this.options.store, await this.store.sessions({ project: place.project }), mask, screen);
  }

  /** @internal The same in steps, for a job that others must not wait for. */
  async remasking(place: Place, options: Omit<RewritingOptions, keyof Masking>): Promise<Remasking> {
    return new Remasking(this.options.store, place.project, { ...options, ...(await this.maskingOf(place)) });
  }

  /**
   * Replaces `text`, in any letter case, in all that is stored and all that will be, and returns how many items
   * changed. A dry run counts the events and handoffs that hold it.
   */
  async forgetText(text: string, { dryRun = false } = {}): Promise<number> {
    return forgetText(this.options.store, text, dryRun);
  }

  /** Removes sessions for good, with what their successors' handoffs took over from them. */
  forgetSessions(ids: string[]): Promise<void> {
    return forgetSessions(this.options.store, ids);
  }

  /** Removes a project's sessions for good, also those whose transcripts have not been read yet. New ones are kept. */
  async forgetProject(project: string): Promise<void> {
    await this.options.store.bury({ type: 'project', project, through: this.#now() });
    await this.forgetSessions((await this.store.sessions({ project })).map(({ id }) => id));
  }

  /**
   * Takes in all that another store has and this one lacks, but for the sessions in `except`. What either has
   * forgotten stays forgotten, and `other` is changed to that end, so pass a copy. It is safe beside other processes,
   * and to repeat.
   */
  absorb(other: Store, except: string[] = []): Promise<Copied> {
    return absorb(this.options.store, other, { except, maskingOf: (place) => this.maskingOf(place) });
  }

  /** Removes sessions for their age. Ingest does not bring them back; an import does. */
  async expire(sessions: Session[]): Promise<void> {
    return expireSessions(this.options.store, sessions);
  }

  #now(): string {
    return (this.options.now?.() ?? new Date()).toISOString();
  }
}

/** Our own injections come back in the output of our commands and in pastes. Archived, they would be recalled again. */
function unrecalled(event: Event): Event {
  if (!('text' in event)) return event;
  const text = withoutInjections(event.text);
  return text === event.text ? event : { ...event, text: text.trim() ? text : INJECTION_MARK };
}

function bounded(event: Event): Event {
  if (event.kind !== 'call') return event;
  const input = shallow(event.input);
  return input === event.input ? event : { ...event, input };
}
