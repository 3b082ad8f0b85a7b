import { isDeepStrictEqual } from 'node:util';
import { CarryonError, type Handoff, type Notes, type Session, type Store } from '@carryon/core';
import type { Mask } from '../archive.ts';
import { handoffEntry } from '../search/entry.ts';
import { eventPages, foldSession } from '../session-state.ts';
import { textTombstone, withoutForgotten } from './forgotten-text.ts';
import { mapText } from './map-text.ts';
import { blankRecallsOf } from './recalls.ts';
import { rewrite } from './rewrite.ts';

/** See `Archive.forgetText`. */
export async function forgetText(store: Store, text: string, isDryRun: boolean): Promise<number> {
  if (text.trim().length < 2)
    throw new CarryonError('usage', 'The text to forget is too short.', 'Give two characters or more.');
  const tombstone = textTombstone(text);
  const mask: Mask = (value) => mapText(value, (each) => withoutForgotten(each, [tombstone]));
  if (isDryRun) return countText(store, mask);
  await store.bury(tombstone);
  return rewrite(store, await store.sessions(), mask);
}

/** How many events and handoffs `mask` would change. It must return the same object for those that it would not. */
async function countText(store: Store, mask: Mask): Promise<number> {
  let count = 0;
  for (const { id } of await store.sessions()) {
    for await (const page of eventPages(store, id)) count += page.filter((event) => mask(event) !== event).length;
    const handoff = await store.handoff(id);
    if (mask(handoff) !== handoff) count++;
  }
  return count;
}

export async function forgetSessions(store: Store, ids: string[]): Promise<void> {
  await blankRecallsOf(store, ids);
  for (const sessionId of ids) {
    const handoff = await store.handoff(sessionId);
    if (handoff) await disinherit(store, handoff, new Set([sessionId]));
    await store.bury({ type: 'session', sessionId });
  }
  await store.purge();
}

/** See `Archive.expire`. */
export async function expireSessions(store: Store, sessions: Session[]): Promise<void> {
  await blankRecallsOf(
    store,
    sessions.map(({ id }) => id),
  );
  for (const { id, updatedAt } of sessions) await store.bury({ type: 'expiry', sessionId: id, through: updatedAt });
  await store.purge();
}

/** Leaves the successors of a handoff, and theirs, with only their own work. */
async function disinherit(store: Store, from: Handoff, seen: Set<string>): Promise<void> {
  for (const { to } of await store.receipts({ from: from.sessionId })) {
    const handoff = seen.has(to) ? undefined : await store.handoff(to);
    if (handoff?.predecessor !== from.sessionId) continue;
    await disinherit(store, handoff, seen.add(to));
    const folded = await foldSession(store, to);
    await store.updateHandoff(
      to,
      (present = handoff) => ({ ...present, ...folded, notes: own(present.notes, from.notes) }),
      handoffEntry,
    );
    await store.reviseRecords(to, {
      facts: (facts) => facts,
      cursor: (cursor) => cursor,
      receipt: (receipt) => (receipt.from === to ? { ...receipt, text: '' } : receipt),
    });
  }
}

function own(notes: Notes = {}, inherited: Record<string, unknown> = {}): Notes | undefined {
  const kept = Object.entries(notes).filter(([name, value]) => !isDeepStrictEqual(value, inherited[name]));
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}
