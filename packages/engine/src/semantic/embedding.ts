import { availableParallelism } from 'node:os';
import { CarryonError, describeError, type Embedder, type Place } from '@carryon/core';
import { type EmbedOptions, embedArchive } from '@carryon/memory';
import { loadLibrary } from '../library/load.ts';
import type { Services } from '../services/services.ts';
import { embedderFor } from './embedder.ts';
import { recordMishaps } from './mishaps.ts';

/** More do not speed up a small model. */
const MOST_THREADS = 4;

/** Embeds the archive's events, and keeps what went wrong for `status`. */
export async function embedEvents(services: Services, place: Place, embedder: Embedder, options: EmbedOptions) {
  const { archive, shields } = services;
  const onRefused = (id: string) => recordMishaps(shields.home, embedder.model, { refused: [id] });
  try {
    const made = await embedArchive(archive, embedder, { ...options, onRefused });
    recordMishaps(shields.home, embedder.model, { refused: [] });
    return made;
  } catch (error) {
    if (CarryonError.is(error) && !options.signal?.aborted) {
      const failure = await archive.masked(describeError(error), place);
      recordMishaps(shields.home, embedder.model, { refused: [], failure });
    }
    throw error;
  }
}

/** Embeds all events, notes and plans that have no vectors yet, for a user who is waiting. */
export async function embedEverything(
  services: Services,
  place: Place,
  { onProgress, warn }: Pick<EmbedOptions, 'onProgress'> & { warn(text: string): void },
): Promise<{ model: string; vectors: number }> {
  const { archive, config, shields, env } = services;
  const embedder = embedderFor(config.memory, shields.home, env, Math.min(MOST_THREADS, availableParallelism()));
  if (!embedder) {
    const remedy = 'Run `carryon semantic on`, or set memory.embedder. Keyword search needs no reindexing.';
    throw new CarryonError('no-embedder', 'Search by meaning is off.', remedy);
  }
  const before = await archive.store.vectorModel();
  if (before && before !== embedder.model)
    warn(`The model has changed from ${before}, so everything is embedded again.`);
  const events = await embedEvents(services, place, embedder, { onProgress });
  const notes = await (await loadLibrary()).embedKnowledge(services, place, embedder, { all: true });
  return { model: embedder.model, vectors: events + notes };
}
