import { CarryonError, type Embedder } from '@carryon/core';

/** A passage that is refused even at this length is refused for what it says. */
const SHORTEST = 200;

/**
 * A vector for each text, or none for one that the embedder will not take. Some servers refuse a whole call for one text
 * that is too long for them, so such a text is shortened. It rejects if the embedder takes nothing at all.
 */
export async function embedPassages(
  embedder: Embedder,
  texts: string[],
  signal?: AbortSignal,
): Promise<(Float32Array | undefined)[]> {
  if (texts.length === 0) return [];
  const made = await embedder.embed(texts, 'passage', signal).catch(async (error: unknown) => {
    await probe(embedder, signal).catch(() => Promise.reject(error));
  });
  if (made && made.length < texts.length) {
    const remedy = 'Check that it is a model for embeddings.';
    throw new CarryonError('embedder-failed', `${embedder.model} gave fewer vectors than texts.`, remedy);
  }
  if (made) return made;
  const [text = '', second] = texts;
  if (second === undefined)
    return text.length > SHORTEST ? embedPassages(embedder, [text.slice(0, text.length >> 1)], signal) : [undefined];
  const half = texts.length >> 1;
  const first = await embedPassages(embedder, texts.slice(0, half), signal);
  return [...first, ...(await embedPassages(embedder, texts.slice(half), signal))];
}

/** How many dimensions the embedder's vectors have. It rejects if the embedder does not work. */
export async function probe(embedder: Embedder, signal?: AbortSignal): Promise<number | undefined> {
  return (await embedder.embed(['test'], 'query', signal))[0]?.length;
}
