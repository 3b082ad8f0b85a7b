import { type Address, CarryonError, type Embedder } from '@carryon/core';
import type { Archive } from '../archive.ts';
import type { Filter } from '../search/gather.ts';
import { checkDimensions, storedDimensions } from './dimensions.ts';
import { PASSAGE_LENGTH } from './embed.ts';

const NEAREST = 50;
/** Someone is waiting, and keywords have an answer ready. */
const PATIENCE_MS = 5000;

/** The events nearest in meaning to a query. It rejects, saying why, if it cannot tell. */
export async function nearestTo(
  archive: Archive,
  embedder: Embedder,
  query: string,
  filter: Filter,
): Promise<Address[]> {
  const { store } = archive;
  const model = await store.vectorModel();
  if (model !== embedder.model) {
    const cause = model ? `The archive was embedded with ${model}, not ${embedder.model}.` : 'Nothing is embedded yet.';
    throw new CarryonError('vectors-stale', cause, 'Run `carryon reindex`.');
  }
  const [latest] = await store.sessions({ project: filter.project, limit: 1 });
  if (!latest) return [];
  const text = (await archive.masked(query, latest)).slice(0, PASSAGE_LENGTH);
  const [vector] = await embedder.embed([text], 'query', AbortSignal.timeout(PATIENCE_MS));
  checkDimensions(model, vector, await storedDimensions(store));
  return vector ? store.nearest(vector, { ...filter, limit: NEAREST }) : [];
}
