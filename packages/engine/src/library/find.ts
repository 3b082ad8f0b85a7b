import { basename } from 'node:path';
import { CarryonError, type Place } from '@carryon/core';
import {
  type Entry,
  type EntryHit,
  type EntrySearchOptions,
  findEntry,
  findPlan,
  type Library,
  type Plan,
  searchEntries,
} from '@carryon/memory/knowledge';
import type { Services } from '../services/services.ts';
import { allLibraries, openLibrary } from './library.ts';
import { entryText, planText } from './views.ts';

export async function librariesIn(services: Services, place: Place, all: boolean | undefined): Promise<Library[]> {
  if (all) return allLibraries(services, place);
  return (await services.archive.excludes(place)) ? [] : [await openLibrary(services, place)];
}

/** Searches the entries and plans of `place`, or with `all` of every project. */
export async function searchKnowledge(
  services: Services,
  place: Place,
  query: string,
  { all, ...options }: Omit<EntrySearchOptions, 'shelves'> & { all?: boolean },
): Promise<{ hits: EntryHit[]; warnings: string[] }> {
  const found = [];
  for (const [index, library] of (await librariesIn(services, place, all)).entries()) {
    const shelves = library.shelves.filter((shelf) => index === 0 || shelf !== library.entries.global);
    const { hits, warnings } = await searchEntries(library, query, { ...options, shelves });
    const project = basename(library.options.projectDir);
    found.push({ hits: hits.map((hit) => ({ ...hit, project })), warnings });
  }
  const hits = found.flatMap((each) => each.hits);
  if (found.length > 1)
    hits.sort((a, b) => Math.max(b.coverage, b.similarity ?? 0) - Math.max(a.coverage, a.similarity ?? 0));
  return { hits, warnings: found.flatMap(({ warnings }) => warnings) };
}

export type Shown = { text: string } & ({ entry: Entry } | { plan: Plan });

/** The entry or plan with this id, whole. With `all`, other projects are tried after this one. */
export async function showKnowledge(services: Services, place: Place, id: string, all?: boolean): Promise<Shown> {
  for (const library of await librariesIn(services, place, all)) {
    // An entry's id has a folder in it, unless its file was put at the top by hand.
    const plan = id.includes('/') ? undefined : unlessUnknown(() => findPlan(library, id));
    if (plan) return { plan, text: planText(library, plan) };
    const entry = unlessUnknown(() => findEntry(library, id));
    if (entry) return { entry, text: entryText(entry) };
  }
  throw new CarryonError('id-unknown', `No entry or plan has the id "${id}".`, 'Use an id from a search.');
}

function unlessUnknown<T>(find: () => T): T | undefined {
  try {
    return find();
  } catch (error) {
    if (CarryonError.is(error) && error.code === 'id-unknown') return undefined;
    throw error;
  }
}
