import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { CarryonError, type Place } from '@carryon/core';
import type { Selection } from '@carryon/memory';
import { projectTotals } from '@carryon/memory';
import { projectName, readWhen } from '@carryon/memory/internal';
import { findSession } from '../../archive/sessions.ts';
import { checkoutOf } from '../../library/projects.ts';
import type { Services } from '../../services/services.ts';

const PROJECTS_NAMED = 12;

/** What narrows a look back, as a person or an agent typed it. */
export interface Filters {
  all?: boolean;
  /** A folder, a folder's name, or a project's id. */
  project?: string;
  /** An id, or the start of one. */
  session?: string;
  harness?: string;
  since?: string;
  until?: string;
}

/** What filters select, and the place whose notes and files go with it. With none, it is the project of `cwd`. */
export async function select(
  services: Services,
  cwd: string,
  { all, project, session, harness, ...times }: Filters,
  here?: Place,
): Promise<{ selection: Selection; place: Place }> {
  const since = times.since === undefined ? undefined : (await readWhen(times.since, services.now())).from;
  const until = times.until === undefined ? undefined : (await readWhen(times.until, services.now())).to;
  if (since && until && since >= until) {
    const message = `No time lies between "${times.since}" and "${times.until}".`;
    throw new CarryonError('usage', message, 'Give the earlier one as since, and the later one as until.');
  }
  const place =
    project === undefined ? (here ?? (await services.places.of(cwd))) : await findProject(services, cwd, project);
  const sessionId = session === undefined ? undefined : (await findSession(services, session)).id;
  const isAnywhere = project === undefined && (all || sessionId !== undefined);
  return { selection: { project: isAnywhere ? undefined : place.project, sessionId, harness, since, until }, place };
}

/** A name is tried before a folder, since a project may well have a subfolder that is called like another project. */
async function findProject(services: Services, cwd: string, given: string): Promise<Place> {
  const { archive, places } = services;
  const sessions = await archive.store.sessions();
  const isMeant = ({ project, worktree }: Place) =>
    project === given ||
    worktree === resolve(cwd, given) ||
    projectName(worktree).toLowerCase() === given.toLowerCase();
  const meant = projectTotals(sessions.filter(isMeant));
  const [first, second] = meant;
  if (first && second) {
    const folders = meant.map(({ worktree }) => worktree).join(', ');
    throw new CarryonError('usage', `Several projects are called "${given}".`, `Give one of their folders: ${folders}`);
  }
  if (first && existsSync(first.worktree)) return { project: first.project, worktree: first.worktree };
  const checkout = await checkoutOf(services, first?.project ?? given);
  if (checkout) return checkout;
  if (given && existsSync(resolve(cwd, given))) return places.of(resolve(cwd, given));
  const names = [...new Set(projectTotals(sessions).map(({ worktree }) => projectName(worktree)))];
  const some = names.length > 0 ? `, or one of ${names.slice(0, PROJECTS_NAMED).join(', ')}` : '';
  throw new CarryonError('usage', `No project is called "${given}".`, `Give its folder${some}.`);
}
