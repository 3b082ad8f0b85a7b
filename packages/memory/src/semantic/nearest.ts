import type { Address, Embedder, SessionStatistics } from '@carryon/core';
import type { Archive } from '../archive.ts';
import type { Filter } from '../search/gather.ts';
import { notExcluded } from './backlog.ts';
import { checkDimensions, checkModel, storedDimensions } from './dimensions.ts';
import { embedQuery } from './passages.ts';

export const NEAREST = 100;
/** A session in progress is always a little ahead of its vectors. Less than this is not worth a word. */
const NOTABLE_GAP = { events: 200, share: 0.1 };

export interface Near extends Address {
  /** The cosine. */
  similarity: number;
}

/** The events nearest in meaning to a query, the nearest first. It rejects, saying why, if it cannot tell. */
export async function nearestTo(archive: Archive, embedder: Embedder, query: string, filter: Filter): Promise<Near[]> {
  const { store } = archive;
  const [latest] = await store.sessions({ project: filter.project, limit: 1 });
  if (!latest) return [];
  checkModel(embedder.model, await store.vectorModel());
  const vector = await embedQuery(embedder, await archive.masked(query, latest));
  checkDimensions(embedder.model, vector.length, await storedDimensions(store));
  const found = await store.nearest(vector, { ...filter, limit: NEAREST });
  return found.map(({ session, position, distance }) => ({ session, position, similarity: 1 - distance }));
}

/** A warning, if much of these sessions has no vectors yet. */
export async function gapIn(archive: Archive, sessions: SessionStatistics[]): Promise<string[]> {
  const searched = new Set(sessions.map(({ id }) => id));
  const all = sessions.reduce((sum, { events }) => sum + events, 0);
  const least = Math.max(NOTABLE_GAP.events, NOTABLE_GAP.share * all);
  let waiting = 0;
  const backlog = (await archive.store.backlog()).filter(({ sessionId }) => searched.has(sessionId));
  for await (const { events } of notExcluded(archive, backlog)) {
    waiting += events;
    if (waiting > least)
      return ['Some sessions are not embedded yet, and were searched by keywords only. `carryon reindex` embeds them.'];
  }
  return [];
}
