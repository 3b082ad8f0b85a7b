import type { Place } from '@carryon/core';
import { type Found, HIT_KINDS, type Hit, type SearchOptions, search } from '@carryon/memory';
import { parsePublicationId } from '@carryon/memory/internal/team';
import type { EntryHit } from '@carryon/memory/knowledge';
import { hasKnowledge } from '../knowledge/folders.ts';
import { loadKnowledge } from '../knowledge/load.ts';
import type { Services } from '../services.ts';

export const SEARCH_KINDS = [...HIT_KINDS, 'note', 'doc', 'adr'] as const;
export type SearchKind = (typeof SEARCH_KINDS)[number];

export interface FindOptions extends Omit<SearchOptions, 'kinds'> {
  kinds?: readonly SearchKind[];
}

/** How much of a query an entry must hold to stand before every event. */
const TELLING = 0.5;

export const isEntryHit = (hit: Hit | EntryHit): hit is EntryHit => 'path' in hit;

/**
 * Searches sessions, entries and plans. Their scores cannot be compared, so the entries that hold most of the query
 * come first, in up to half of the places, and the other entries take the places that events leave.
 */
export async function findAnywhere(
  services: Services,
  here: Place,
  query: string,
  { kinds, ...options }: FindOptions,
): Promise<Omit<Found, 'hits'> & { hits: (Hit | EntryHit)[] }> {
  const { project, sessionId, harness, tool, file, since, until, limit = 10 } = options;
  const eventKinds = kinds && HIT_KINDS.filter((kind) => kinds.includes(kind));
  const events =
    eventKinds?.length === 0
      ? { hits: [], warnings: [] }
      : await search(services.archive, query, { ...options, kinds: eventKinds });

  const all = project === undefined;
  const isAboutEvents = [sessionId, harness, tool, file].some((filter) => filter !== undefined);
  if (isAboutEvents || !(all || hasKnowledge(services.shields.home, here))) return events;
  const { searchKnowledge } = await loadKnowledge();
  const entries = await searchKnowledge(services, here, query, { all, kinds, since, until, limit });
  const leading = entries.hits.filter(({ coverage }) => coverage >= TELLING).slice(0, Math.ceil(limit / 2));
  // A note that the user has shared with their team is on its server too.
  const isCopy = ({ author, sessionId: id }: Hit) =>
    !author &&
    parsePublicationId(id)?.kind === 'note' &&
    entries.hits.some((entry) => id.startsWith(`${entry.id.replace(/^\w+:/, '')}.`));
  return {
    hits: [...new Set([...leading, ...events.hits.filter((hit) => !isCopy(hit)), ...entries.hits])].slice(0, limit),
    warnings: [...events.warnings, ...entries.warnings],
  };
}
