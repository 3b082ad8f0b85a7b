import type { Embedder } from '@carryon/core';
import { cosine } from '@carryon/memory/internal';

const QUERIES = ['how long to boil an egg', 'who won the tennis final', 'cheap flights in winter'];
const PASSAGES = [
  'The migration adds an index to the orders table.',
  'I renamed the function and updated its callers.',
  'The build fails because a type is missing.',
];
/** For the default model, whose unrelated texts have a cosine near 0, this is the cosine itself. */
const SHARE_OF_THE_REST = 0.3;

/** A model's `relatedFrom`, from how alike it finds texts that have nothing in common. Some give those 0, and some 0.7. */
export async function estimateRelatedFrom(embedder: Embedder): Promise<number> {
  const [queries, passages] = [await embedder.embed(QUERIES, 'query'), await embedder.embed(PASSAGES, 'passage')];
  const all = queries.flatMap((query) => passages.map((passage) => cosine(query, passage)));
  const unrelated = Math.max(0, all.reduce((sum, each) => sum + each) / all.length);
  return Number((unrelated + SHARE_OF_THE_REST * (1 - unrelated)).toFixed(2));
}
