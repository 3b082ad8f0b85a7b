import { isEntryHit, SEARCH_KINDS } from '@carryon/engine';
import { hitNotes, matchLabel, searchRemarks, sessionTitle } from '@carryon/engine/text';
import type { Hit } from '@carryon/memory';
import * as z from 'zod';
import { carryonIn, type Source, unlessUnknown, view } from '../view.ts';

const HITS_A_PAGE = 50;

const text = z.string().optional();

/** One page of what `carryon search` finds. With no project, in all of them. */
export const search = view(
  {
    q: z.string(),
    project: text,
    session: text,
    harness: text,
    tool: text,
    file: text,
    kind: z.enum(SEARCH_KINDS).optional(),
    since: text,
    until: text,
    duplicates: text,
    page: z.coerce.number().int().min(1).max(1000).optional(),
  },
  async (source, { q, project, session, kind, duplicates, page = 1, ...filters }) => {
    const carryon = project ? await carryonIn(source, project) : source.carryon;
    const offset = (page - 1) * HITS_A_PAGE;
    const found = await carryon.history.search(q, {
      ...filters,
      all: !project,
      session: session || undefined,
      kinds: kind && [kind],
      duplicates: Boolean(duplicates),
      limit: HITS_A_PAGE,
      offset,
    });
    const hits = found.hits.map(async (hit) =>
      isEntryHit(hit)
        ? { ...hit, type: 'entry' as const, label: matchLabel(hit), project: hit.project ?? source.here.project }
        : { ...hit, type: 'event' as const, label: matchLabel(hit), ...(await described(source, hit)) },
    );
    return {
      hits: await Promise.all(hits),
      offset,
      hasMore: found.next !== undefined,
      warnings: found.warnings,
      remarks: searchRemarks(found),
    };
  },
);

async function described({ carryon }: Source, hit: Hit) {
  const session = await carryon.history.session(hit.sessionId).catch(unlessUnknown);
  return {
    title: session && sessionTitle(session),
    /** Otherwise only a team's server has it. */
    isLocal: session !== undefined,
    notes: hitNotes(hit),
    /** Those of the notes that say why not to trust it. */
    doubts: hitNotes({ ...hit, counterpart: undefined, duplicates: [] }),
  };
}
