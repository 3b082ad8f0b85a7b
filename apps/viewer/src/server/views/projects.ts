import { join } from 'node:path';
import type { Place, Session } from '@carryon/core';
import { isEntryHit, SEARCH_KINDS } from '@carryon/engine';
import { hitNotes, searchRemarks } from '@carryon/engine/text';
import { projectTotals } from '@carryon/memory';
import * as z from 'zod';
import { placeOf, view } from '../view.ts';

const MOST_HITS = 50;

/** After a relay the agent works although nobody types. A session that was only opened and left has a notice or two. */
const hasWork = ({ prompts, events }: Session) => prompts > 0 || events > 2;

export const projects = view({}, async ({ archive, here }) => {
  const all = (await archive.store.sessions()).filter(hasWork);
  const harnesses = [...new Set(all.map(({ harness }) => harness))];
  return {
    projects: projectTotals(all),
    here: { project: here.project, worktree: here.worktree },
    harnesses,
    kinds: SEARCH_KINDS,
  };
});

export const sessions = view({ project: z.string() }, async (source, { project }) => {
  const { archive } = source;
  return archive.masked((await archive.store.sessions({ project })).filter(hasWork), await placeOf(source, project));
});

const optional = z.string().optional();
const day = z.iso.date().optional();

export const search = view(
  {
    q: z.string(),
    project: optional,
    session: optional,
    harness: optional,
    kind: z.enum(SEARCH_KINDS).optional(),
    since: day,
    until: day,
  },
  async (source, { q, project, session, harness, kind, since, until }) => {
    const { archive, carryon } = source;
    const here = project ? await placeOf(source, project) : source.here;
    const found = await carryon.in(here).history.search(q, {
      all: !project,
      session: session || undefined,
      harness,
      kinds: kind && [kind],
      limit: MOST_HITS,
      since,
      until,
    });
    const places = await archive.store.worktrees();
    const titled = found.hits.map(async (hit) => {
      // An entry lies in its project's own folder, in its checkout, or among those of every project.
      const owns = ({ project, worktree }: Place, path: string) =>
        path.includes(project) || path.startsWith(join(worktree, '.carryon'));
      if (isEntryHit(hit))
        return {
          ...hit,
          type: 'entry' as const,
          project: (places.find((each) => owns(each, hit.path)) ?? here).project,
        };
      const title = await archive.masked((await archive.store.session(hit.sessionId))?.title, hit);
      return { ...hit, type: 'event' as const, title, notes: hitNotes(hit) };
    });
    return { hits: await Promise.all(titled), warnings: found.warnings, remarks: searchRemarks(found) };
  },
);
