import { rmSync } from 'node:fs';
import { type Embedder, printable } from '@carryon/core';
import { cosine } from '../../semantic/cosine.ts';
import type { EmbedOptions } from '../../semantic/embed.ts';
import { embedPassages, embedQuery } from '../../semantic/passages.ts';
import { type Entry, readEntry } from '../entries/entry.ts';
import { readEach, type Shelf } from '../files/shelf.ts';
import type { Library } from '../library.ts';
import { type Catalogued, catalogue, derivedPath, loadDerived, saveDerived } from './catalogue.ts';

/** A file's vectors, one for each of its passages. A passage that the embedder refused has none. */
interface Embedded {
  model: string;
  vectors: (Float32Array | undefined)[];
}

export interface Nearness {
  /** The cosine of the nearest passage. */
  similarity: number;
  /** Its index among {@link passagesIn}. */
  passage: number;
}

const FORMAT = 'vectors 1';
/** In characters. With the title, that is about what the default model reads. */
const PASSAGE = /\S.{0,399}(?:$|\n\n)|\S.{0,399}[.!?:\n](?=\s)|\S.{0,399}(?=\s)|\S.{0,399}/gs;
const MOST_PASSAGES = 24;
/** How long a search spends on files that are new or changed. */
const PATIENCE_MS = 1000;
const MOST_NEAR = 5;

/** An entry's text in pieces that end with a paragraph where they can, else with a sentence or a word. */
export function passagesIn({ body }: Entry): string[] {
  const pieces = body.replace(/^#+ /gm, '').match(PASSAGE) ?? [''];
  return pieces.slice(0, MOST_PASSAGES).map((piece) => piece.trim());
}

export function dropVectors(library: Library, shelf: Shelf): void {
  rmSync(derivedPath(library, shelf, FORMAT), { force: true });
}

interface Options extends Pick<EmbedOptions, 'signal' | 'pause'> {
  /** After this time, as `performance.now` gives it, the rest is left for later. */
  deadline?: number;
  /** Vectors of another size are made again. */
  dimensions?: number;
}

/** The vectors of these files, after embedding those that have changed. It drops those of files that are gone. */
async function vectorsOf(library: Library, cards: Catalogued[], embedder: Embedder, options: Options) {
  const { signal, pause, deadline = Number.POSITIVE_INFINITY, dimensions } = options;
  const isUsable = (saved?: Embedded) =>
    saved?.model === embedder.model &&
    saved.vectors.every((each) => !each || each.length === (dimensions ?? each.length));
  const all = new Map<Catalogued, Embedded>();
  let made = 0;
  for (const shelf of new Set(cards.map((card) => card.shelf))) {
    const path = derivedPath(library, shelf, FORMAT);
    const saved = loadDerived<Embedded>(path);
    const own = cards.filter((card) => card.shelf === shelf);
    const stamps = new Set(own.map(({ stamp }) => stamp));
    const present = new Map([...saved].filter(([stamp, each]) => stamps.has(stamp) && isUsable(each)));
    const kept = present.size;
    try {
      for (const { stamp, file } of own.filter((card) => !present.has(card.stamp))) {
        if (performance.now() > deadline) break;
        signal?.throwIfAborted();
        await pause?.();
        const [entry] = readEach([file], () => readEntry(shelf, file)).values;
        const texts = entry ? passagesIn(entry).map((passage) => printable(`${entry.title}\n${passage}`)) : [];
        present.set(stamp, { model: embedder.model, vectors: await embedPassages(embedder, texts, signal) });
        made += texts.length;
      }
    } finally {
      if (present.size !== kept || kept !== saved.size) saveDerived(path, present);
    }
    for (const card of own) {
      const embedded = present.get(card.stamp);
      if (embedded) all.set(card, embedded);
    }
  }
  return { all, made };
}

/** Embeds the entries and plans that are new or changed, and returns how many passages those have. */
export async function embedEntries(library: Library, embedder: Embedder, options: Options = {}): Promise<number> {
  return (await vectorsOf(library, catalogue(library, library.shelves).cards, embedder, options)).made;
}

/** The paths of the files that have no vectors yet. */
export async function unembeddedEntries(library: Library, embedder: Embedder): Promise<string[]> {
  const { cards } = catalogue(library, library.shelves);
  const { all } = await vectorsOf(library, cards, embedder, { deadline: 0 });
  return cards.filter((card) => !all.has(card)).map(({ shelf, file }) => shelf.shownPath(file));
}

/** The few files that are nearest in meaning to a query, and how many there was no time to embed. */
export async function nearEntries(library: Library, cards: Catalogued[], embedder: Embedder, text: string) {
  const query = await embedQuery(embedder, library.options.mask(text, false));
  const deadline = performance.now() + PATIENCE_MS;
  const signal = AbortSignal.timeout(PATIENCE_MS * 10);
  const { all } = await vectorsOf(library, cards, embedder, { deadline, signal, dimensions: query.length });
  const near = [...all]
    .map(([card, { vectors }]): [Catalogued, Nearness] => {
      const cosines = vectors.map((vector) => (vector ? cosine(query, vector) : 0));
      const similarity = Math.max(0, ...cosines);
      return [card, { similarity, passage: cosines.indexOf(similarity) }];
    })
    .filter(([, { similarity }]) => similarity > (embedder.relatedFrom ?? 0))
    .sort(([, a], [, b]) => b.similarity - a.similarity);
  return { near: new Map(near.slice(0, MOST_NEAR)), waiting: cards.length - all.size };
}
