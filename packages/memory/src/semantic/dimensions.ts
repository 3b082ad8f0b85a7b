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

/** Throws unless `vector` can be compared with those of `stored` dimensions. */
export function checkDimensions(model: string, vector: Float32Array | undefined, stored: number | undefined): void {
  if (!vector || !stored || vector.length === stored) return;
  const cause = `${model} now gives ${vector.length} dimensions, and the archive was embedded with ${stored}.`;
  throw new CarryonError('vectors-stale', cause, 'Run `carryon reindex`.');
}
