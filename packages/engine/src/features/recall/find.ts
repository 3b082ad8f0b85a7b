import type { Embedder, Place } from '@carryon/core';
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
 * Searches sessions, entries and plans. Their scores cannot be compared, so the entries that hold most of the query,
 * or are nearer to it in meaning than the best event is, come first, in up to half of the places. The other entries
 * take the places that events leave.
 */
export async function findAnywhere(
  services: Services,
  here: Place,
  query: string,
  { kinds, ...given }: FindOptions,
): Promise<SearchResult> {
  const embedder = given.embedder && askedOnce(given.embedder);
  const options = { ...given, embedder };
  const { project, sessionId, harness, tool, file, since, until, limit = 10, offset = 0 } = options;
  const all = project === undefined;
  const isAboutEvents = [sessionId, harness, tool, file].some((filter) => filter !== undefined);
  const hasEntries = !isAboutEvents && (all || hasKnowledge(services.shields.home, here));
  const end = offset + limit;
  const entries = hasEntries
    ? await (await loadLibrary()).searchKnowledge(services, here, query, {
        all,
        kinds,
        since,
        until,
        embedder,
        limit: end + 1,
      })
    : { hits: [], warnings: [] };

  const eventKinds = kinds && HIT_KINDS.filter((kind) => kinds.includes(kind));
  // With entries among them, it is not known beforehand which events a page has.
  const page = entries.hits.length > 0 ? { offset: 0, limit: end } : {};
  const events: Found =
    eventKinds?.length === 0
      ? { hits: [], warnings: [] }
      : await search(services.archive, query, { checkouts: localCheckouts(), ...options, ...page, kinds: eventKinds });
  const warnings = [...new Set([...events.warnings, ...entries.warnings])];
  if (entries.hits.length === 0) return { ...events, warnings };

  const rival = events.hits[0]?.similarity ?? (events.hits[0]?.weak === false ? 1 : 0);
  const isNearest = ({ similarity }: EntryHit) =>
    similarity !== undefined && similarity >= rival && !events.hits[0]?.exact;
  const leading = entries.hits
    .filter((hit) => hit.coverage >= TELLING || isNearest(hit))
    .slice(0, Math.ceil(limit / 2));

  // A note that the user has shared with their team is on its server too.
  const isCopy = ({ author, sessionId: id }: Hit) =>
    !author &&
    parsePublicationId(id)?.kind === 'note' &&
    entries.hits.some((entry) => id.startsWith(`${entry.id.replace(/^\w+:/, '')}.`));
  const hits = [...new Set([...leading, ...events.hits.filter((hit) => !isCopy(hit)), ...entries.hits])];
  const next = hits.length > end || events.next !== undefined ? end : undefined;
  return { ...events, hits: hits.slice(offset, end), warnings, next };
}

/** Sessions and each library need the query's vector. An embedder that is down is waited for once. */
function askedOnce(embedder: Embedder): Embedder {
  const queries = new Map<string, Promise<Float32Array[]>>();
  return {
    ...embedder,
    embed(texts, purpose, signal) {
      const key = JSON.stringify(texts);
      const made = (purpose === 'query' && queries.get(key)) || embedder.embed(texts, purpose, signal);
      if (purpose === 'query') queries.set(key, made);
      return made;
    },
  };
}
