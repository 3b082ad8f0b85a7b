import type { Embedder, Place } from '@carryon/core';
import type { EmbedOptions } from '@carryon/memory';
import { dropVectors, embedEntries, unembeddedEntries } from '@carryon/memory/internal/knowledge';
import type { Services } from '../services/services.ts';
import { librariesIn } from './find.ts';
import { allLibraries } from './library.ts';

/** Embeds the new and changed entries and plans of `place`, or with `all` of every project. It counts their passages. */
export async function embedKnowledge(
  services: Services,
  place: Place,
  embedder: Embedder,
  { all, ...options }: Pick<EmbedOptions, 'signal' | 'pause'> & { all?: boolean },
): Promise<number> {
  let made = 0;
  for (const library of await librariesIn(services, place, all)) made += await embedEntries(library, embedder, options);
  return made;
}

/** How many files of all projects have no vectors yet. */
export async function unembeddedKnowledge(services: Services, place: Place, embedder: Embedder): Promise<number> {
  const paths: string[] = [];
  for (const library of await allLibraries(services, place))
    paths.push(...(await unembeddedEntries(library, embedder)));
  return new Set(paths).size;
}

export async function dropKnowledgeVectors(services: Services, place: Place): Promise<void> {
  for (const library of await allLibraries(services, place, { withExcluded: true }))
    for (const shelf of library.shelves) dropVectors(library, shelf);
}
