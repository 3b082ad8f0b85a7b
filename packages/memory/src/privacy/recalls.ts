import type { Store } from '@carryon/core';
import type { Mask } from '../archive.ts';
import { eventPages } from '../session-state.ts';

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
