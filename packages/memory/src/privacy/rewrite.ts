import { isDeepStrictEqual } from 'node:util';
import { type Event, type Handoff, inherit, oneLine, type Revision, type Session, type Store } from '@carryon/core';
import type { Mask } from '../archive.ts';
import { handoffEntry, indexerFor } from '../search/entry.ts';
import { eventPages, foldSession } from '../session-state.ts';
import { blankRecalls } from './recalls.ts';

/** The words on either side of a place where text was cut short. */
const CUT_WORDS = /(?<!\S)\S+\s\[…[^\]\n]*\]\s\S+|(?<!\S)\S+…(?!\])/g;

/** Pass masked events: a cut could leave part of a secret that no rule would know. */
export function titleOf(events: Event[]): string | undefined {
  const prompt = events.find((event) => event.kind === 'prompt');
  return prompt && oneLine(prompt.text, 200);
}

/**
 * Passes all that is stored for `sessions` through `mask`, and returns how many items changed. Titles, handoffs and
 * receipts hold excerpts, and a mask does not know half of a secret, so they are made again from what was rewritten.
 */
export async function rewrite(store: Store, sessions: Session[], mask: Mask): Promise<number> {
  const stale = new Set<string>();
  const rewritten: string[] = [];
  const revision = (title?: string): Revision => ({
    facts: (facts) => mask({ ...facts, title: title ?? facts.title }),
    cursor: mask,
    receipt(receipt) {
      const masked = mask(receipt);
      return stale.has(receipt.from) ? { ...masked, text: masked.text.replace(CUT_WORDS, '…') } : masked;
    },
  });

  let changed = await store.reviseRecords(undefined, revision());
  // The oldest first, since a handoff inherits from its predecessor's.
  for (const { id } of sessions.toSorted((a, b) => a.startedAt.localeCompare(b.startedAt))) {
    const events = await rewriteEvents(store, id, mask);
    for (const each of events) rewritten.push(each);
    const handoff = await store.handoff(id);
    if (events.size > 0 || stale.has(handoff?.predecessor ?? '')) stale.add(id);
    const title = events.size > 0 ? titleOf(await store.events(id, { kind: 'prompt', limit: 1 })) : undefined;
    changed += events.size + (await store.reviseRecords(id, revision(title)));
    if (handoff && (await rewriteHandoff(store, handoff, mask, stale.has(id)))) changed++;
  }
  await blankRecalls(store, new Set([...stale, ...rewritten]), mask);
  await store.purge();
  return changed;
}

/** Looks without a lock, and takes one only for the events of a page that change. Returns their ids. */
async function rewriteEvents(store: Store, sessionId: string, mask: Mask): Promise<Set<string>> {
  const changed = new Set<string>();
  for await (const page of eventPages(store, sessionId)) {
    const masked = page.map((event) => mask(event));
    for (const [index, event] of page.entries()) if (!isDeepStrictEqual(masked[index], event)) changed.add(event.id);
    // A result is indexed by the files that its call names.
    const due = page.filter((event) => changed.has(event.id) || (event.kind === 'result' && changed.has(event.call)));
    if (due.length === 0) continue;
    const entryOf = await indexerFor(store, masked);
    await store.reviseEvents(
      sessionId,
      due.map(({ position }) => position),
      (present) => {
        const event = mask(present);
        return { event, entry: entryOf(event) };
      },
    );
  }
  return changed;
}

async function rewriteHandoff(store: Store, handoff: Handoff, mask: Mask, isStale: boolean): Promise<boolean> {
  const predecessor = isStale && handoff.predecessor ? await store.handoff(handoff.predecessor) : undefined;
  const inherited = predecessor && inherit(predecessor.state);
  const folded = isStale ? await foldSession(store, handoff.sessionId, { inherited }) : undefined;
  const revise = (present = handoff) => mask({ ...present, ...folded });
  if (JSON.stringify(revise()) === JSON.stringify(handoff)) return false;
  await store.updateHandoff(handoff.sessionId, revise, handoffEntry);
  return true;
}
