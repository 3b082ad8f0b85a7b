import { SEARCH_KINDS } from '@carryon/engine';
import { sessionTitle } from '@carryon/engine/text';
import * as z from 'zod';
import { carryonIn, unlessUnknown, view } from '../view.ts';
import { doubtsAbout } from './rejections.ts';
import { lineageOf, resumeCommand } from './resuming.ts';

export const projects = view({}, async ({ carryon, archive, here }) => {
  const all = await carryon.history.projects();
  const harnesses = [...new Set((await archive.store.sessions()).map(({ harness }) => harness))].sort();
  return {
    projects: all.filter(({ sessions }) => sessions > 0),
    /** They have only entries or plans, or the viewer was started there. */
    others: all.filter(({ sessions }) => sessions === 0),
    here: { project: here.project, worktree: here.worktree },
    harnesses,
    kinds: SEARCH_KINDS,
  };
});

export const sessions = view({ project: z.string() }, async (source, { project }) => {
  const found = await (await carryonIn(source, project)).history.sessions();
  return found.map((session) => ({ ...session, name: sessionTitle(session) }));
});

/** The latest work in all projects, as `carryon digest --all` tells it. */
export const recent = view({ limit: z.coerce.number().int().min(1).max(200) }, async (source, { limit }) => {
  const { carryon } = source;
  const digest = await carryon.history.digest({ all: true, limit: limit + 1 });
  const work = [];
  for (const told of digest.sessions.slice(0, limit)) {
    // A colleague's session is on the server alone, and is not the user's to resume.
    const session = await carryon.history.session(told.id).catch(unlessUnknown);
    if (!session) continue;
    const { project, harness, branch } = session;
    const { successors } = await lineageOf(source, session.id);
    const resume = await resumeCommand(source, session);
    const doubts = doubtsAbout([session.id], digest.rejected);
    work.push({ ...told, title: sessionTitle(session), project, harness, branch, successors, resume, doubts });
  }
  // What is left is about single events.
  const rejected = digest.rejected?.filter((line) => !digest.sessions.some(({ id }) => line.includes(id))) ?? [];
  return { work, hasMore: digest.sessions.length > limit, rejected };
});
