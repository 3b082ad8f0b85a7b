import { CarryonError, type Embedder } from '@carryon/core';

/** Small models read about 512 tokens. */
export const PASSAGE_LENGTH = 2000;
/** Someone is waiting, and keywords have an answer ready. */
const QUERY_PATIENCE_MS = 5000;
/** A passage that is refused even at this length is refused for what it says. */
const SHORTEST = 200;

/** A text such as "1" or "???" has a vector too, which is near to every other that says nothing. */
export const hasMeaning = (text: string) => /\p{L}.*\p{L}.*\p{L}|[^\P{L}\p{sc=Latin}]/su.test(text);

export const textsPerCall = (embedder: Embedder) => embedder.textsPerCall ?? 32;

const tooFew = ({ model }: Embedder) =>
  new CarryonError(
    'embedder-failed',
    `${model} gave fewer vectors than texts.`,
    'Check that it is a model for embeddings.',
  );

/** The vector of a query, which has been masked. */
export async function embedQuery(embedder: Embedder, query: string): Promise<Float32Array> {
  const signal = AbortSignal.timeout(QUERY_PATIENCE_MS);
  const [vector] = await embedder.embed([query.slice(0, PASSAGE_LENGTH)], 'query', signal);
  if (!vector) throw tooFew(embedder);
  return vector;
}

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
  if (made && made.length < texts.length) throw tooFew(embedder);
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
