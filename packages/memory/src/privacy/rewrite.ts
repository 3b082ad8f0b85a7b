import { isDeepStrictEqual } from 'node:util';
import {
  type Baton,
  type Event,
  type Handoff,
  inherit,
  oneLine,
  type Revision,
  type Session,
  type Store,
  type StoredEvent,
} from '@carryon/core';
import type { Mask } from '../archive.ts';
import { handoffEntry, indexerFor } from '../search/entry.ts';
import { eventPages, foldSession } from '../session-state.ts';
import { blankRecalls } from './recalls.ts';
import { type CallScreen, hidesMore, type Masking, screenerFor } from './screen.ts';

/** The words on either side of a place where text was cut short. */
const CUT_WORDS = /(?<!\S)\S+\s\[…[^\]\n]*\]\s\S+|(?<!\S)\S+…(?!\])/g;
/** How many events are read between two pauses. */
const SLICE = 200;

/** Pass masked events: a cut could leave part of a secret that no rule would know. */
export function titleOf(events: Event[]): string | undefined {
  const prompt = events.find((event) => event.kind === 'prompt');
  return prompt && oneLine(prompt.text, 200);
}

/** Passes all that is stored for `sessions` through `screen` and `mask`, and returns how many items changed. */
export async function rewrite(
  store: Store,
  sessions: Pick<Session, 'id'>[],
  mask: Mask,
  screen?: CallScreen,
): Promise<number> {
  const rewriting = new Rewriting(store, { mask, screen });
  for (const { id } of sessions) for await (const page of eventPages(store, id)) await rewriting.events(id, page);
  await rewriting.records(sessions.map(({ id }) => id));
  await rewriting.rest();
  await store.purge();
  return rewriting.changed;
}

/** A session whose excerpts are out of date. */
export interface Stale {
  sessionId: string;
  /** Those of its own events that changed. */
  events: string[];
  /** Something was hidden that a mask cannot find in an excerpt. */
  isScreened: boolean;
}

export interface RewritingOptions extends Masking {
  /** Awaited between pieces of work, outside any transaction. It stops the work by rejecting. */
  pause?(): Promise<void>;
  /** What an earlier one was last given in `onStale`, if it was cut short. */
  stale?: Stale[];
  /** Called before events change, as nothing shows afterwards that their excerpts are still to be made again. */
  onStale?(stale: Stale[]): void;
}

/**
 * Changes stored text in two steps: `events`, and then `records`. Titles, handoffs and receipts hold excerpts, and a
 * mask does not know half of a secret, so they are made again from what was rewritten.
 */
export class Rewriting {
  /** How many items have changed. */
  changed = 0;
  /** The store's events, in slices with a pause before each. */
  readonly source: Pick<Store, 'events'>;
  readonly #stale: Map<string, Stale>;

  constructor(
    private readonly store: Store,
    private readonly options: RewritingOptions,
  ) {
    this.#stale = new Map(options.stale?.map((each) => [each.sessionId, each]));
    this.source = {
      async events(sessionId, page) {
        await options.pause?.();
        return store.events(sessionId, { ...page, limit: Math.min(page.limit, SLICE) });
      },
    };
  }

  /** Looks at some of a session's events without a lock, and takes one only for those that change. */
  async events(sessionId: string, events: StoredEvent[]): Promise<void> {
    const { mask, screen, onStale } = this.options;
    const screened = await screenerFor(this.store, events, screen);
    const hidden = (event: StoredEvent) => mask(screened(event));
    const changing = events.filter((event) => !isDeepStrictEqual(hidden(event), event));
    const before = this.#stale.get(sessionId);
    const ids = new Set([...(before?.events ?? []), ...changing.map(({ id }) => id)]);
    // A result is indexed by the files that its call names.
    const due = events.filter((event) => ids.has(event.id) || (event.kind === 'result' && ids.has(event.call)));
    if (due.length === 0) return;

    const isScreened = before?.isScreened || changing.some((event) => hidesMore(event, screened(event), mask));
    this.#stale.set(sessionId, { sessionId, events: [...ids], isScreened });
    onStale?.([...this.#stale.values()]);
    const entryOf = await indexerFor(this.store, due.map(hidden));
    await this.store.reviseEvents(
      sessionId,
      due.map(({ position }) => position),
      (present) => {
        const event = hidden(present);
        return { event, entry: entryOf(event) };
      },
    );
    this.changed += changing.length;
  }

  /** Rewrites what is kept beside the events of these sessions, of those whose events changed, and of their heirs. */
  async records(sessionIds: string[]): Promise<void> {
    const { store, options } = this;
    await this.#addHeirs();
    const sessions = await Promise.all(
      [...new Set([...sessionIds, ...this.#stale.keys()])].map((id) => store.session(id)),
    );
    // The oldest first, since a handoff inherits from its predecessor's.
    for (const { id } of sessions
      .flatMap((each) => each ?? [])
      .sort((a, b) => a.startedAt.localeCompare(b.startedAt))) {
      await options.pause?.();
      const handoff = await store.handoff(id);
      if (handoff?.predecessor) this.#inherit(handoff.predecessor, id);
      const title = this.#stale.has(id) ? titleOf(await store.events(id, { kind: 'prompt', limit: 1 })) : undefined;
      this.changed += await store.reviseRecords(id, this.#revision(title));
      if (handoff) await this.#handoff(handoff);
    }
    const quoted = [...this.#stale.values()].flatMap(({ sessionId, events }) => [sessionId, ...events]);
    if (quoted.length > 0) await blankRecalls(store, new Set(quoted));
  }

  /** Rewrites what belongs to no stored session: recalls, and the cursors of transcripts that have given no event. */
  async rest(): Promise<void> {
    this.changed += await this.store.reviseRecords(undefined, this.#revision());
    await blankRecalls(this.store, new Set(), this.options.mask);
  }

  async #addHeirs(): Promise<void> {
    // The loop also comes to the sessions that it adds.
    for (const from of this.#stale.keys()) {
      await this.options.pause?.();
      for (const { to } of await this.store.receipts({ from }))
        if (to !== from && (await this.store.handoff(to))?.predecessor === from) this.#inherit(from, to);
    }
  }

  #inherit(from: string, sessionId: string): void {
    const [predecessor, own] = [this.#stale.get(from), this.#stale.get(sessionId)];
    if (!predecessor) return;
    const isScreened = own?.isScreened || predecessor.isScreened;
    this.#stale.set(sessionId, { sessionId, events: own?.events ?? [], isScreened });
  }

  #revision(title?: string): Revision {
    const { mask } = this.options;
    return {
      facts: (facts) => mask({ ...facts, title: title ?? facts.title }),
      cursor: mask,
      receipt: (receipt) => withoutExcerpts(mask(receipt), this.#stale.get(receipt.from)),
    };
  }

  async #handoff(handoff: Handoff): Promise<void> {
    const { sessionId, predecessor: from } = handoff;
    const isStale = this.#stale.has(sessionId);
    const predecessor = isStale && from ? await this.store.handoff(from) : undefined;
    const inherited = predecessor && inherit(predecessor.state);
    const folded = isStale ? await foldSession(this.source, sessionId, { inherited }) : undefined;
    const revise = (present = handoff) => this.options.mask({ ...present, ...folded });
    if (JSON.stringify(revise()) === JSON.stringify(handoff)) return;
    await this.store.updateHandoff(sessionId, revise, handoffEntry);
    this.changed++;
  }
}

/** A baton cannot be made again as it was, so it loses what may be part of a secret. */
function withoutExcerpts(receipt: Baton, from: Stale | undefined): Baton {
  if (!from) return receipt;
  return { ...receipt, text: from.isScreened ? '' : receipt.text.replace(CUT_WORDS, '…') };
}
