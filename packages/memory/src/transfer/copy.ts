import { isDeepStrictEqual } from 'node:util';
import type { Baton, Event, Session, Store, StoredEvent } from '@carryon/core';
import { handoffEntry, indexerFor } from '../search/entry.ts';
import { eventPages } from '../session-state.ts';

export interface Copied {
  /** Those that gained events. */
  sessions: number;
  events: number;
}

export interface CopyOptions {
  /** How many tombstones `to` had when `from` was last brought in line with them. */
  tombstones: number;
  /** Also compare the events that `to` has already, and correct those that differ. */
  compare: boolean;
  /** Also copy the session's facts, its handoff and the receipts of what it was given. */
  records: boolean;
}

/**
 * Gives `to` what it lacks of a session, in order, and returns how many events that was. It may be cut short at any
 * point, or run twice at once: it goes on from the last event that `to` has, and `to` skips ids that it knows.
 * `conflict` means that `to` has gained a tombstone.
 */
export async function copySession(
  from: Store,
  to: Store,
  id: string,
  options: CopyOptions,
): Promise<number | 'conflict'> {
  const session = await from.session(id);
  if (!session) return 0;
  if (options.compare) await correctEvents(from, to, id);

  let copied = 0;
  for await (const page of eventPages(from, id, options.compare ? 0 : await inCommon(from, to, id))) {
    const events = page.map(({ sessionId: _, position: __, ...event }): Event => event);
    const entryOf = await indexerFor(from, events);
    const entries = new Map(events.map((event) => [event.id, entryOf(event)]));
    const added = await to.append({ session, events, entries, tombstones: options.tombstones });
    if (added === 'conflict') return added;
    copied += added;
  }
  if (options.records) await copyRecords(from, to, session);
  return copied;
}

/** The position up to which both stores have the same events: all that `to` has, or for all we know none. */
async function inCommon(from: Store, to: Store, id: string): Promise<number> {
  const [last] = await to.events(id, { before: Number.MAX_SAFE_INTEGER, limit: 1 });
  const [same] = last ? await from.events(id, { after: last.position - 1, limit: 1 }) : [];
  return last && same?.id === last.id ? last.position : 0;
}

async function correctEvents(from: Store, to: Store, id: string): Promise<void> {
  for await (const page of eventPages(to, id)) {
    const nearby = await from.events(id, { after: (page[0]?.position ?? 1) - 1, limit: page.length });
    const byId = new Map(nearby.map((event) => [event.id, event]));
    const corrected = new Map<number, StoredEvent>();
    for (const event of page) {
      const right = byId.get(event.id) ?? (await from.findEvents(event.id, 1)).find((found) => found.id === event.id);
      if (!right) continue;
      byId.set(event.id, right);
      // A result is indexed by the files that its call names, so its entry can be stale while its text is not.
      const isStale = event.kind === 'result' && [...corrected.values()].some((call) => call.id === event.call);
      if (isStale || !isDeepStrictEqual({ ...right, position: event.position }, event))
        corrected.set(event.position, right);
    }
    if (corrected.size === 0) continue;
    const entryOf = await indexerFor(from, [...byId.values()]);
    await to.reviseEvents(id, [...corrected.keys()], (present) => {
      const event = corrected.get(present.position) ?? present;
      return { event, entry: entryOf(event) };
    });
  }
}

const nameOf = ({ from, to, deliveredAt }: Baton) => `${from} ${to} ${deliveredAt}`;
const factsOf = ({ title, branch, cwd }: Session) => ({ title, branch, cwd });

async function copyRecords(from: Store, to: Store, session: Session): Promise<void> {
  const { id, project, worktree } = session;
  const copy = await to.session(id);
  if (!copy) return;
  if (copy.project !== project || copy.worktree !== worktree) await to.relink(copy.worktree, { project, worktree });

  const handoff = await from.handoff(id);
  // Another machine may have carried the session further.
  if (handoff)
    await to.updateHandoff(
      id,
      (present) => (present && present.writtenAt > handoff.writtenAt ? present : handoff),
      handoffEntry,
    );

  const receipts = new Map((await from.receipts({ to: id })).reverse().map((receipt) => [nameOf(receipt), receipt]));
  const known = new Map(
    (receipts.size > 0 ? await to.receipts({ to: id }) : []).map((receipt) => [nameOf(receipt), receipt]),
  );
  let isStale = !isDeepStrictEqual(factsOf(copy), factsOf(session));
  for (const [name, receipt] of receipts) {
    if (known.has(name)) isStale ||= !isDeepStrictEqual(known.get(name), receipt);
    else await addOnce(from, to, receipt, session);
  }
  if (!isStale) return;
  await to.reviseRecords(id, {
    facts: () => factsOf(session),
    cursor: (cursor) => cursor,
    receipt: (receipt) => receipts.get(nameOf(receipt)) ?? receipt,
  });
}

/** A baton quotes the session that it came from, so one from another project stays where that project is. */
async function addOnce(from: Store, to: Store, receipt: Baton, { project }: Session): Promise<void> {
  if (((await from.session(receipt.from))?.project ?? project) !== project) return;
  for (;;) {
    const earlier = await to.receipts({ from: receipt.from });
    if (earlier.some((other) => nameOf(other) === nameOf(receipt)) || (await to.addReceipt(receipt, earlier.length)))
      return;
  }
}

const VECTORS_AT_ONCE = 500;

/** Gives `to` the vectors that it lacks for the sessions that both have, unless that would cost it those of another model. */
export async function copyVectors(from: Store, to: Store, { replaceModel }: { replaceModel: boolean }): Promise<void> {
  const model = await from.vectorModel();
  if (model === undefined) return;
  const present = await to.vectorModel();
  if (present !== model && present !== undefined && !replaceModel) return;
  if (present !== model) await to.setVectorModel(model);

  const reach = new Map((await from.backlog()).map(({ sessionId, after }) => [sessionId, after]));
  for (const { sessionId, revision, after: start } of await to.backlog()) {
    const embedded = reach.get(sessionId) ?? (await from.session(sessionId))?.events ?? 0;
    const end = embedded > start ? Math.min(embedded, await inCommon(from, to, sessionId)) : 0;
    for (let after = start; after < end; after += VECTORS_AT_ONCE) {
      const through = Math.min(after + VECTORS_AT_ONCE, end);
      const vectors = await from.vectors(sessionId, { after, through });
      if (!(await to.addVectors({ model, sessionId, revision, through, vectors }))) break;
    }
  }
}
