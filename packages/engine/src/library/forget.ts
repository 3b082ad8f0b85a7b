import type { Place } from '@carryon/core';
import { type Forgotten, forgetInLibrary } from '@carryon/memory/internal/knowledge';
import type { Services } from '../services/services.ts';
import { allLibraries } from './library.ts';

/** Replaces a text in every project's entries and plans, but for those in a checkout. */
export async function forgetInKnowledge(
  services: Services,
  here: Place,
  text: Parameters<typeof forgetInLibrary>[1],
  dryRun: boolean,
) {
  const results: Forgotten[] = [];
  for (const library of await allLibraries(services, here, { withExcluded: true }))
    results.push(await forgetInLibrary(library, text, { dryRun }));
  const all = (part: keyof Forgotten) => [...new Set(results.flatMap((result) => result[part]))];
  return { changed: all('changed'), left: all('left') } satisfies Forgotten;
}
