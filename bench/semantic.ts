import type { Embedder } from '@carryon/core';
import { findHome } from '@carryon/engine';
import { type Archive, embedArchive, search } from '@carryon/memory';
import { downloadModel } from '../packages/engine/src/semantic/download.ts';
import { embedderFor } from '../packages/engine/src/semantic/embedder.ts';
import { DEFAULT_MODEL } from '../packages/engine/src/semantic/models.ts';
import { installRuntime } from '../packages/engine/src/semantic/runtime.ts';
import { type Figure, typical } from './figure.ts';
import { ingestAll } from './finding.ts';
import { inScratchFolder } from './process.ts';
import { cpuSeconds } from './search.ts';
import { withArchive } from './search-archive.ts';
import { generatedSession, SESSION_EVENTS, wordSource } from './words.ts';

const PASSAGES = 100_000;
const QUERIES = 60;

/** Downloads the default model and its runtime to a scratch folder, as `carryon semantic on` does. */
export function withDefaultModel<T>(use: (embedder: Embedder) => Promise<T>): Promise<T> {
  return inScratchFolder(async (folder) => {
    const home = findHome({ CARRYON_HOME: folder });
    await downloadModel(home, DEFAULT_MODEL, process.env, () => {});
    await installRuntime(home, process.env);
    const embedder = embedderFor({ embedder: { type: 'onnx', model: DEFAULT_MODEL }, semantic: true }, home, {});
    if (!embedder) throw new Error('There is no embedder.');
    return use(embedder);
  });
}

/** What the default model costs on the Claude Code transcripts in `folder`, and a warm search of many passages. */
export function benchSemantic(folder: string): Promise<Figure[]> {
  return withDefaultModel(async (embedder) => [
    ...(await withArchive((archive) => embedding(archive, embedder, folder))),
    ...(await withArchive((archive) => searching(archive, embedder))),
  ]);
}

async function embedding(archive: Archive, embedder: Embedder, folder: string): Promise<Figure[]> {
  await ingestAll(archive, folder);
  const before = process.memoryUsage.rss();
  let [made, peak] = [0, before];
  const onProgress = () => {
    peak = Math.max(peak, process.memoryUsage.rss());
  };
  const seconds = await cpuSeconds(async () => {
    made = await embedArchive(archive, embedder, { onProgress });
  });
  return [
    { name: `Passages embedded in a CPU-second, of ${made}`, value: made / seconds, unit: '' },
    { name: 'Memory that the model and its runtime add', value: (peak - before) / 1e6, unit: 'MB' },
  ];
}

/** The passages' vectors are random, which changes no cost. Each query is embedded by the real model. */
async function searching(archive: Archive, embedder: Embedder): Promise<Figure[]> {
  const source = wordSource();
  for (let number = 0; number < PASSAGES / SESSION_EVENTS; number++) {
    const { session, events } = generatedSession(number, source);
    await archive.add(session, events);
  }
  const [sample = []] = await embedder.embed(['test'], 'query');
  const random = async (texts: string[]) => texts.map(() => Float32Array.from(sample, () => source.random() - 0.5));
  await embedArchive(archive, { model: embedder.model, embed: random });

  const timed = (query: string, used?: Embedder) =>
    cpuSeconds(async () => {
      const [warning] = (await search(archive, query, { embedder: used })).warnings;
      if (warning) throw new Error(warning);
    });
  const pairs: [number, number][] = [];
  for (let round = 0; round < QUERIES + 10; round++) {
    const query = source.words(4);
    pairs.push([await timed(query, { ...embedder, relatedFrom: undefined }), await timed(query)]);
  }
  const warm = pairs.slice(10);
  const keywords = typical(warm.map(([, seconds]) => seconds)).value;
  const [name, unit] = [`search of ${PASSAGES.toLocaleString('en')} passages`, '× a keyword search'];
  return [
    { name: `A warm ${name}`, ...typical(warm.map(([both, words]) => both / words)), unit, target: '3 or less' },
    { name: `A process's first ${name}`, value: (pairs[0]?.[0] ?? 0) / keywords, unit },
  ];
}
