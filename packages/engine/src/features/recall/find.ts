import type { Place } from '@carryon/core';
import { type Found, HIT_KINDS, type Hit, type SearchOptions, search } from '@carryon/memory';
import { parsePublicationId } from '@carryon/memory/internal/team';
import type { EntryHit } from '@carryon/memory/knowledge';
import { hasKnowledge } from '../../library/folders.ts';
import { loadLibrary } from '../../library/load.ts';
import type { Services } from '../../services/services.ts';
import { localCheckouts } from './checkout.ts';

export const SEARCH_KINDS = [...HIT_KINDS, 'note', 'doc', 'adr'] as const;
export type SearchKind = (typeof SEARCH_KINDS)[number];

export interface FindOptions extends Omit<SearchOptions, 'kinds'> {
  kinds?: readonly SearchKind[];
}

export interface SearchResult extends Omit<Found, 'hits'> {
  hits: (Hit | EntryHit)[];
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
): Promise<SearchResult> {
  const { project, sessionId, harness, tool, file, since, until, limit = 10, offset = 0 } = options;
  const all = project === undefined;
  const isAboutEvents = [sessionId, harness, tool, file].some((filter) => filter !== undefined);
  const hasEntries = !isAboutEvents && (all || hasKnowledge(services.shields.home, here));
  const end = offset + limit;
  const entries = hasEntries
    ? await (await loadLibrary()).searchKnowledge(services, here, query, { all, kinds, since, until, limit: end + 1 })
    : { hits: [], warnings: [] };
  const leading = entries.hits.filter(({ coverage }) => coverage >= TELLING).slice(0, Math.ceil(limit / 2));

  const eventKinds = kinds && HIT_KINDS.filter((kind) => kinds.includes(kind));
  // With entries among them, it is not known beforehand which events a page has.
  const page = entries.hits.length > 0 ? { offset: 0, limit: end } : {};
  const events: Found =
    eventKinds?.length === 0
      ? { hits: [], warnings: [] }
      : await search(services.archive, query, { checkouts: localCheckouts(), ...options, ...page, kinds: eventKinds });
  const warnings = [...events.warnings, ...entries.warnings];
  if (entries.hits.length === 0) return { ...events, warnings };

  // A note that the user has shared with their team is on its server too.
  const isCopy = ({ author, sessionId: id }: Hit) =>
    !author &&
    parsePublicationId(id)?.kind === 'note' &&
    entries.hits.some((entry) => id.startsWith(`${entry.id.replace(/^\w+:/, '')}.`));
  const hits = [...new Set([...leading, ...events.hits.filter((hit) => !isCopy(hit)), ...entries.hits])];
  const next = hits.length > end || events.next !== undefined ? end : undefined;
  return { ...events, hits: hits.slice(offset, end), warnings, next };
}
