import { type Backlog, type Embedder, type Event, printable } from '@carryon/core';
import type { Archive } from '../archive.ts';
import { eventWords } from '../event-text.ts';
import { eventPages } from '../session-state.ts';
import { storedDimensions } from './dimensions.ts';
import { embedPassages, probe } from './passages.ts';

/** Small models read about 512 tokens. */
export const PASSAGE_LENGTH = 2000;
const TEXTS_PER_CALL = 32;
/** Tool output is most of the text and little of the meaning, and keywords find it well. */
const PROSE: ReadonlySet<Event['kind']> = new Set(['prompt', 'reply', 'plan', 'decision', 'notice']);

export interface EmbedOptions {
  /** Stops the work. What was done is kept. */
  signal?: AbortSignal;
  /** Counts all events gone through, whether or not they are of a kind that gets a vector. */
  onProgress?(done: number, total: number): void;
}

/**
 * Embeds whatever has no vector yet, the latest sessions first, and returns how many vectors it made. It resumes where
 * any earlier call stopped, and starts again if the model, or the size of its vectors, has changed.
 */
export async function embedArchive(archive: Archive, embedder: Embedder, options: EmbedOptions = {}): Promise<number> {
  const { store } = archive;
  // It comes first, since a misspelt model must not cost the vectors of the one before.
  const dimensions = await probe(embedder, options.signal);
  if (((await storedDimensions(store)) ?? dimensions) !== dimensions) await store.setVectorModel('');
  await store.setVectorModel(embedder.model);
  const backlog = await store.backlog();
  const total = backlog.reduce((sum, { events }) => sum + events, 0);
  let done = 0;
  let made = 0;
  for (const session of backlog) {
    for await (const { through, vectors } of embedSession(archive, embedder, session, options.signal)) {
      if (!(await store.addVectors({ ...session, model: embedder.model, through, vectors }))) break;
      made += vectors.length;
      options.onProgress?.(done + Math.min(through - session.after, session.events), total);
    }
    done += session.events;
  }
  return made;
}

async function* embedSession(
  archive: Archive,
  embedder: Embedder,
  { sessionId, after }: Backlog,
  signal?: AbortSignal,
) {
  const session = await archive.store.session(sessionId);
  if (!session || (await archive.excludes(session))) return;
  for await (const page of eventPages(archive.store, sessionId, after)) {
    const prose = page.filter((event) => PROSE.has(event.kind) && eventWords(event).trim());
    do {
      signal?.throwIfAborted();
      const events = await archive.masked(prose.splice(0, TEXTS_PER_CALL), session);
      const texts = events.map((event) => printable(eventWords(event).slice(0, PASSAGE_LENGTH)));
      const made = await embedPassages(embedder, texts, signal);
      const vectors = events.flatMap(({ position }, index) => {
        const vector = made[index];
        return vector ? { position, vector } : [];
      });
      yield { vectors, through: (prose.length > 0 ? events : page).at(-1)?.position ?? after };
    } while (prose.length > 0);
  }
}
