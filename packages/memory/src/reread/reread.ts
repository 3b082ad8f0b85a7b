import { addSkipped, type Batch, type Chunk, type Event, NONE_SKIPPED, type Store } from '@carryon/core';
import { titleOf } from '../privacy/rewrite.ts';
import { handoffEntry, indexerFor } from '../search/entry.ts';
import { eventPages } from '../session-state.ts';
import { bare, Comparison, corrected } from './comparison.ts';

const PAGE = 200;

/** Some of a chunk's events and its cursor, as they may be stored. Undefined if nothing of it may. */
export type Prepare = (chunk: Chunk, events: Event[]) => Promise<{ batch: Batch; cursor: unknown } | undefined>;

interface Rereader {
  isOutdated(cursor: unknown): boolean | undefined;
  /** From the transcript's start. */
  read(): AsyncIterable<Chunk>;
}

/**
 * Reads a transcript again from its start, and brings what was stored from it into line. The cursor is replaced last,
 * so if this is cut short, or another process gets in between, it is done again next time.
 */
export async function reread(store: Store, reader: Rereader, path: string, prepare: Prepare): Promise<void> {
  const source = await store.source(path);
  if (!source || !reader.isOutdated(source.cursor)) return;
  const sessions = new Map<string, { comparison: Comparison; tombstones: number }>();
  let skipped = NONE_SKIPPED;
  let last: Awaited<ReturnType<Prepare>>;
  for await (const chunk of reader.read()) {
    const { id } = chunk.session;
    const known = sessions.get(id);
    const comparison = known?.comparison ?? (await Comparison.of(store, id));
    // All that differs may be what has expired, and then there is still a cursor to keep.
    last = (await prepare(chunk, comparison.follow(chunk.events, chunk.withdrawn))) ?? (await prepare(chunk, []));
    skipped = addSkipped(skipped, chunk.skipped);
    if (!last) continue;
    sessions.set(id, known ?? { comparison, tombstones: last.batch.tombstones });
    for (const event of last.batch.events) if (comparison.differs(event)) comparison.differing.set(event.id, event);
  }

  for (const [id, { comparison, tombstones }] of sessions) {
    if ((await mend(store, id, comparison, tombstones)) === 'conflict') return;
  }
  if (!last) return;
  const { batch, cursor } = last;
  await store.append({ ...batch, events: [], source: { ...source, version: source.version + 1, cursor, skipped } });
}

async function mend(store: Store, id: string, comparison: Comparison, tombstones: number) {
  const { stored, differing } = comparison;
  const session = await store.session(id);
  if (!session) return undefined;
  if ((await store.tombstones(tombstones)).length > 0) return 'conflict';
  const order = comparison.order();
  const isInPlace = (event: Event) => stored.get(event.id)?.kind === event.kind;
  const keepsShape = order.length === stored.size && [...differing.values()].every(isInPlace);
  if (keepsShape && differing.size === 0) return undefined;

  // First, so that no state stands for events that have changed under it.
  await outdate(store, id);
  if (keepsShape || !store.replaceEvents)
    await revise(store, id, comparison, [...differing.values()].filter(isInPlace));
  else {
    const all = new Map(differing);
    for await (const page of eventPages(store, id)) {
      for (const event of page.map(bare)) all.set(event.id, corrected(event, differing.get(event.id) ?? event));
    }
    const events = order.flatMap((each) => all.get(each) ?? []);
    const entryOf = await indexerFor(store, events);
    const entries = new Map(events.map((event) => [event.id, entryOf(event)]));
    const batch = { session: { ...session, title: titleOf(events) }, events, entries, tombstones };
    if (await store.replaceEvents(batch, stored.size)) return 'conflict';
    await movePositions(store, id, comparison, order);
  }
  await outdate(store, id);
  return undefined;
}

async function revise(store: Store, sessionId: string, { stored, differing }: Comparison, events: Event[]) {
  for (let start = 0; start < events.length; start += PAGE) {
    const page = events.slice(start, start + PAGE);
    const entryOf = await indexerFor(store, page);
    await store.reviseEvents(
      sessionId,
      page.flatMap(({ id }) => stored.get(id)?.position ?? []),
      (present) => {
        const event = corrected(present, differing.get(present.id) ?? bare(present));
        return { event, entry: entryOf(event) };
      },
    );
  }
}

/** A handoff counts how far it has read, and events have come or gone before that point. */
async function movePositions(store: Store, sessionId: string, { stored }: Comparison, order: string[]) {
  const handoff = await store.handoff(sessionId);
  if (!handoff) return;
  const moved = (position: number) =>
    order.findLastIndex((id) => (stored.get(id)?.position ?? position + 1) <= position) + 1;
  await store.updateHandoff(
    sessionId,
    (present = handoff) => ({
      ...present,
      position: moved(present.position),
      snapshot: present.snapshot && { ...present.snapshot, position: moved(present.snapshot.position) },
    }),
    handoffEntry,
  );
}

/** Has a session's state, and those of its successors, folded again when each is next needed. */
export async function outdate(store: Store, sessionId: string): Promise<void> {
  const heirs = new Set([sessionId]);
  for (const id of heirs) {
    const handoff = await store.handoff(id);
    if (!handoff || (id !== sessionId && !heirs.has(handoff.predecessor ?? ''))) continue;
    if (handoff.state.version !== undefined)
      await store.updateHandoff(
        id,
        (present = handoff) => ({ ...present, state: { ...present.state, version: undefined } }),
        handoffEntry,
      );
    for (const { to } of await store.receipts({ from: id })) heirs.add(to);
  }
}
