import { CarryonError, type Store } from '@carryon/core';

const SESSIONS_TRIED = 50;
const EVENTS_TRIED = 20;

/** How many dimensions the stored vectors have, if there are any. A server can give one name to another model. */
export async function storedDimensions(store: Pick<Store, 'sessions' | 'vectors'>): Promise<number | undefined> {
  for (const { id } of await store.sessions({ limit: SESSIONS_TRIED })) {
    const [first] = await store.vectors(id, { after: 0, through: EVENTS_TRIED });
    if (first) return first.vector.length;
  }
  return undefined;
}

/** Throws unless the `stored` vectors were made by `model`. */
export function checkModel(model: string, stored: string | undefined): void {
  if (model === stored) return;
  const cause = stored ? `The archive was embedded with ${stored}, not ${model}.` : 'Nothing is embedded yet.';
  throw new CarryonError('vectors-stale', cause, 'Run `carryon reindex`.');
}

/** Throws unless vectors of these `dimensions` can be compared with the `stored` ones. */
export function checkDimensions(model: string, dimensions: number | undefined, stored: number | undefined): void {
  if (!dimensions || !stored || dimensions === stored) return;
  const cause = `${model} now gives ${dimensions} dimensions, and the archive was embedded with ${stored}.`;
  throw new CarryonError('vectors-stale', cause, 'Run `carryon reindex`.');
}
