import type { Store } from '@carryon/core';
import type { Mask } from '../archive.ts';
import { eventPages } from '../session-state.ts';

const MOST_RECALLS = 100_000;

/**
 * Takes the text from each recall that quotes one of `ids`, or that `mask` would change. It is made of excerpts, in
 * which a mask would miss half a secret. The receipt itself stays.
 */
export function blankRecalls(store: Store, ids: ReadonlySet<string>, mask: Mask = (value) => value): Promise<void> {
  return store.reviseRecalls((recall) => {
    const { text, ...receipt } = recall;
    return text !== undefined && (recall.ids.some((id) => ids.has(id)) || mask(text) !== text) ? receipt : recall;
  });
}

/** Call it before the sessions are removed. */
export async function blankRecallsOf(store: Store, sessionIds: string[]): Promise<void> {
  if (sessionIds.length === 0) return;
  const ids = new Set(sessionIds);
  for (const sessionId of sessionIds)
    for await (const page of eventPages(store, sessionId)) for (const { id } of page) ids.add(id);
  await blankRecalls(store, ids);
}

/**
 * A baton's receipt goes with the session that it came from. That the other was given one stays on record, as a recall
 * with no text. Call it before the sessions are removed; it is safe to repeat.
 */
export async function keepReceiptsFrom(store: Store, sessionIds: string[]): Promise<void> {
  const going = new Set(sessionIds);
  for (const from of going) {
    for (const { to, form, occasion, deliveredAt, bytes } of await store.receipts({ from })) {
      if (going.has(to)) continue;
      const known = await store.recalls({ to, limit: MOST_RECALLS });
      if (!known.some((each) => each.baton && each.deliveredAt === deliveredAt))
        await store.addRecall({ to, occasion: 'start', deliveredAt, bytes, ids: [from], baton: { form, occasion } });
    }
  }
}
