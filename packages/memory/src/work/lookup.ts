import type { Posting, Session, StoredEvent } from '@carryon/core';
import type { Archive } from '../archive.ts';
import { formsOf } from '../search/entry.ts';
import { facet, fileFacets, namesIn } from '../search/facets.ts';
import { STOP_WORDS } from '../search/stop-words.ts';
import { RUNS, wordsOf } from '../search/words.ts';
import { postingFilter, type Selection } from '../views/selection.ts';
import { latestFirst, type Stored } from './steps.ts';

/** The longest few terms of a text say as much as all of them. */
const TERMS_ASKED = 6;

/** The terms of a text that tell what it is about. */
export function tellingTerms(text: string): string[] {
  const terms = (text.match(RUNS) ?? []).flatMap(wordsOf).map(({ term }) => term);
  return [...new Set(terms)].filter((term) => !STOP_WORDS.has(term));
}

export interface Wanted<Kind> {
  kind: Kind;
  /** A text whose words it holds, in any order. */
  words?: string;
  /** Words of which it holds at least one. */
  anyOf?: readonly string[];
  /** A file that it read or changed. */
  file?: string;
  isEdit?: boolean;
  limit: number;
}

/** Where the latest events are that may be wanted. The index only narrows them down, so check what they say. */
export function locate(
  { store }: Archive,
  selection: Selection,
  { kind, words = '', anyOf, file, isEdit, limit }: Wanted<StoredEvent['kind'] | 'handoff'>,
): Promise<Posting[]> {
  const longest = tellingTerms(words).sort((a, b) => b.length - a.length);
  const all = longest.slice(0, TERMS_ASKED).map(formsOf);
  if (anyOf) all.push(anyOf.flatMap(tellingTerms).flatMap(formsOf));
  if (file !== undefined) all.push(fileFacets(file).slice(-1));
  if (all.some(({ length }) => length === 0)) return Promise.resolve([]);
  const term = isEdit ? facet('action', 'edit') : facet('kind', kind);
  return store.postings(term, { ...postingFilter(selection), all, limit });
}

/** The same events, the latest first. They come as stored: mask what is shown of them. */
export async function findEvents<Kind extends StoredEvent['kind']>(
  archive: Archive,
  selection: Selection,
  wanted: Wanted<Kind>,
): Promise<Stored<Kind>[]> {
  const postings = await locate(archive, selection, wanted);
  const events = postings.length > 0 ? await archive.store.eventsAt(postings) : [];
  return events.filter((event): event is Stored<Kind> => event.kind === wanted.kind).sort(latestFirst);
}

/** A session, unless it is gone or the user has excluded its project. */
export async function visibleSession(archive: Archive, id: string): Promise<Session | undefined> {
  const session = await archive.store.session(id);
  return session && !(await archive.excludes(session)) ? session : undefined;
}

/** Whether `path` ends with the names of `ending`. Both may come from any kind of system. */
export function endsWithPath(path: string, ending: string): boolean {
  return `/${namesIn(path).join('/')}`.endsWith(`/${namesIn(ending).join('/')}`);
}
