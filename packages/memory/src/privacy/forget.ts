import { isDeepStrictEqual } from 'node:util';
import { CarryonError, type Handoff, inherit, type Notes, type Session, type Store } from '@carryon/core';
import type { Mask } from '../archive.ts';
import { handoffEntry } from '../search/entry.ts';
import { eventPages, foldSession } from '../session-state.ts';
import { type TextTombstone, textTombstone, withoutForgotten } from './forgotten-text.ts';
import { mapText } from './map-text.ts';
import { blankRecallsOf, keepReceiptsFrom } from './recalls.ts';
import { rewrite } from './rewrite.ts';

/** See `Archive.forgetText`. */
export async function forgetText(store: Store, text: string, isDryRun: boolean): Promise<number> {
  if (isDryRun) return (await holdersOf(store, text)).size;
  const tombstone = tombstoneFor(text);
  await store.bury(tombstone);
  return rewrite(store, await store.sessions(), maskWithout(tombstone));
}

function tombstoneFor(text: string): TextTombstone {
  if (text.trim().length >= 2) return textTombstone(text);
  throw new CarryonError('usage', 'The text to forget is too short.', 'Give two characters or more.');
}

function maskWithout(tombstone: TextTombstone): Mask {
  return (value) => mapText(value, (each) => withoutForgotten(each, [tombstone]));
}

/** The events and handoffs that hold a text, by names that are the same in every store. */
export async function holdersOf(
  store: Pick<Store, 'sessions' | 'events' | 'handoff'>,
  text: string,
): Promise<Set<string>> {
  const mask = maskWithout(tombstoneFor(text));
  const holders = new Set<string>();
  for (const { id } of await store.sessions()) {
    for await (const page of eventPages(store, id))
      for (const event of page) if (mask(event) !== event) holders.add(`${id} ${event.id}`);
    const handoff = await store.handoff(id);
    if (mask(handoff) !== handoff) holders.add(id);
  }
  return holders;
}

export async function forgetSessions(store: Store, ids: string[]): Promise<void> {
  await removeTraces(store, ids);
  for (const sessionId of ids) await store.bury({ type: 'session', sessionId });
  await store.purge();
}

/** See `Archive.expire`. */
export async function expireSessions(store: Store, sessions: Session[]): Promise<void> {
  await removeTraces(
    store,
    sessions.map(({ id }) => id),
  );
  for (const { id, updatedAt } of sessions) await store.bury({ type: 'expiry', sessionId: id, through: updatedAt });
  await store.purge();
}

/** Takes what sessions said out of other sessions' records. Call it before they are removed. */
export async function removeTraces(store: Store, ids: string[]): Promise<void> {
  await blankRecallsOf(store, ids);
  await keepReceiptsFrom(store, ids);
  const settled = new Set(ids);
  for (const id of ids) {
    const handoff = await store.handoff(id);
    if (handoff) await disinherit(store, handoff, settled);
  }
}

/**
 * Leaves the successors of a handoff that is `gone` with only their own work, and theirs with only what they took over
 * from those. `from` is the one whose successors are next.
 */
async function disinherit(store: Store, gone: Handoff, settled: Set<string>, from = gone): Promise<void> {
  for (const { to } of await store.receipts({ from: from.sessionId })) {
    const handoff = settled.has(to) ? undefined : await store.handoff(to);
    if (handoff?.predecessor !== from.sessionId) continue;
    const folded = await foldSession(store, to, { inherited: from === gone ? undefined : inherit(from.state) });
    await store.updateHandoff(
      to,
      (present = handoff) => ({ ...present, ...folded, notes: own(present.notes, gone.notes) }),
      handoffEntry,
    );
    await store.reviseRecords(to, {
      facts: (facts) => facts,
      cursor: (cursor) => cursor,
      receipt: (receipt) => (receipt.from === to ? { ...receipt, text: '' } : receipt),
    });
    await disinherit(store, gone, settled.add(to), { ...handoff, ...folded });
  }
}

function own(notes: Notes = {}, inherited: Record<string, unknown> = {}): Notes | undefined {
  const kept = Object.entries(notes).filter(([name, value]) => !isDeepStrictEqual(value, inherited[name]));
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}
