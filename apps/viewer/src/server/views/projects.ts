import { join } from 'node:path';
import type { Place, Session } from '@carryon/core';
import { findAnywhere, hitNotes, isEntryHit, SEARCH_KINDS, searchRemarks } from '@carryon/engine/internal';
import { projectTotals } from '@carryon/memory/internal';
import * as z from 'zod';
import { placeOf, view } from '../view.ts';

const MOST_HITS = 50;

/** After a relay the agent works although nobody types. A session that was only opened and left has a notice or two. */
const hasWork = ({ prompts, events }: Session) => prompts > 0 || events > 2;

export const projects = view({}, async ({ services: { archive }, here }) => {
  const all = (await archive.store.sessions()).filter(hasWork);
  const harnesses = [...new Set(all.map(({ harness }) => harness))];
  return {
    projects: projectTotals(all),
    here: { project: here.project, worktree: here.worktree },
    harnesses,
    kinds: SEARCH_KINDS,
  };
});

export const sessions = view({ project: z.string() }, async (scene, { project }) => {
  const { archive } = scene.services;
  return archive.masked((await archive.store.sessions({ project })).filter(hasWork), await placeOf(scene, project));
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
  async (scene, { q, project, session, harness, kind, since, until }) => {
    const { services } = scene;
    const here = project ? await placeOf(scene, project) : scene.here;
    const found = await findAnywhere(services, here, q, {
      project,
      sessionId: session,
      harness,
      kinds: kind && [kind],
      limit: MOST_HITS,
      embedder: services.embedder,
      since: since ? new Date(`${since}T00:00`) : undefined,
      until: until ? new Date(`${until}T24:00`) : undefined,
    });
    const places = await services.archive.store.worktrees();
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
      const title = await services.archive.masked((await services.archive.store.session(hit.sessionId))?.title, hit);
      return { ...hit, type: 'event' as const, title, notes: hitNotes(hit) };
    });
    return { hits: await Promise.all(titled), warnings: found.warnings, remarks: searchRemarks(found) };
  },
);
