import { type Backlog, type Embedder, type Event, printable } from '@carryon/core';
import type { Archive } from '../archive.ts';
import { eventWords } from '../event-text.ts';
import { eventPages } from '../session-state.ts';
import { backlogOf } from './backlog.ts';
import { checkDimensions, checkModel, storedDimensions } from './dimensions.ts';
import { embedPassages, hasMeaning, PASSAGE_LENGTH, probe, textsPerCall } from './passages.ts';

/** Tool output is most of the text and little of the meaning, and keywords find it well. */
const PROSE: ReadonlySet<Event['kind']> = new Set(['prompt', 'reply', 'plan', 'decision', 'notice']);

/** "Now the tests:" only announces a call. It is near to every question about tests, and answers none. */
const LEAD_IN = /^.{0,120}:$/s;

function isWorthAVector(event: Event): boolean {
  const text = PROSE.has(event.kind) ? eventWords(event).trim() : '';
  return hasMeaning(text) && !(event.kind === 'reply' && LEAD_IN.test(text));
}

export interface EmbedOptions {
  /** Stops the work. What was done is kept. */
  signal?: AbortSignal;
  /** Counts all events gone through, whether or not they are of a kind that gets a vector. */
  onProgress?(done: number, total: number): void;
  /** Is told of each event that the embedder would not take, even shortened. */
  onRefused?(id: string): void;
  /** Awaited before each call to the embedder. If it rejects, the work stops. */
  pause?(): Promise<void>;
  /** With false, vectors of another model or size are an error, and are kept. */
  replace?: boolean;
}

/**
 * Embeds whatever has no vector yet, the latest sessions first, and returns how many vectors it made. It resumes where
 * any earlier call stopped, and starts again if the model, or the size of its vectors, has changed.
 */
export async function embedArchive(archive: Archive, embedder: Embedder, options: EmbedOptions = {}): Promise<number> {
  const { store } = archive;
  const { model } = embedder;
  if (options.replace === false) checkModel(model, (await store.vectorModel()) ?? model);
  // It comes first, since a misspelt model must not cost the vectors of the one before.
  const dimensions = await probe(embedder, options.signal);
  const stored = await storedDimensions(store);
  if (options.replace === false) checkDimensions(model, dimensions, stored);
  if ((stored ?? dimensions) !== dimensions) await store.setVectorModel('');
  await store.setVectorModel(model);

  const { sessions, waiting: total } = await backlogOf(archive);
  let done = 0;
  let made = 0;
  for (const session of sessions) {
    for await (const { through, vectors } of embedSession(archive, embedder, session, options)) {
      if (!(await store.addVectors({ ...session, model, through, vectors }))) break;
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
  { signal, pause, onRefused }: EmbedOptions,
) {
  const session = await archive.store.session(sessionId);
  if (!session) return;
  for await (const page of eventPages(archive.store, sessionId, after)) {
    const prose = page.filter(isWorthAVector);
    do {
      signal?.throwIfAborted();
      await pause?.();
      const events = await archive.masked(prose.splice(0, textsPerCall(embedder)), session);
      const texts = events.map((event) => printable(eventWords(event).slice(0, PASSAGE_LENGTH)));
      const made = await embedPassages(embedder, texts, signal);
      const vectors = events.flatMap(({ id, position }, index) => {
        const vector = made[index];
        if (!vector) onRefused?.(id);
        return vector ? { position, vector } : [];
      });
      yield { vectors, through: (prose.length > 0 ? events : page).at(-1)?.position ?? after };
    } while (prose.length > 0);
  }
}
