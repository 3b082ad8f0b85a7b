import { existsSync, readdirSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import type { Place } from '@carryon/core';
import { projectTotals } from '@carryon/memory';
import { isEmpty } from '../archive/sessions.ts';
import type { Services } from '../services/services.ts';
import { locate } from '../system/locate.ts';
import { projectsDir } from './folders.ts';

/** A project that has sessions, entries or plans on this machine. Its `worktree` is masked, and is for showing. */
export interface Project extends Place {
  /** Its folder's name, after as many of the folders above it as tell it from the others. */
  name: string;
  sessions: number;
  prompts: number;
  events: number;
  startedAt?: string;
  updatedAt?: string;
}

/**
 * Where a project's files are: the checkout that was last worked in, of those that are still there. If none is, it is
 * the last that was. Undefined if nothing is known of the project.
 */
export async function checkoutOf({ archive: { store }, shields }: Services, project: string) {
  if (!project) return undefined;
  const known = (await store.worktrees()).filter((each) => each.project === project);
  const folders = new Set([...(await store.sessions({ project })), ...known].map(({ worktree }) => worktree));
  const [last = withKnowledge(shields.home).includes(project) ? '' : undefined] = folders;
  if (last === undefined) return undefined;
  const worktree = [...folders].find(isOnDisk) ?? (await repositoryAround({ project, worktree: last }));
  return { project, worktree: worktree ?? last };
}

const isOnDisk = (path: string) => isAbsolute(path) && existsSync(path);

/** Harnesses make their worktrees inside the checkout, in which no session need ever have run. */
async function repositoryAround({ project, worktree }: Place): Promise<string | undefined> {
  if (!isAbsolute(worktree)) return undefined;
  let folder = worktree;
  while (!existsSync(join(folder, '.git'))) {
    if (dirname(folder) === folder) return undefined;
    folder = dirname(folder);
  }
  const around = await locate(folder);
  return around.project === project ? around.worktree : undefined;
}

function withKnowledge(home: Services['shields']['home']): string[] {
  return existsSync(projectsDir(home)) ? readdirSync(projectsDir(home)) : [];
}

/** The latest active first, and then those that have no sessions, of which `here` may be one. */
export async function listProjects(services: Services, here: Place): Promise<Project[]> {
  const { archive, shields } = services;
  const sessions = [];
  for (const session of await archive.store.sessions())
    if (session.prompts > 0 || !(await isEmpty(services.archive.store, session.id))) sessions.push(session);
  const totals = new Map(projectTotals(sessions).map((each) => [each.project, each]));
  const sharing = (await archive.store.worktrees()).filter(({ worktree }) => isOnDisk(join(worktree, '.carryon')));
  const ids = [...totals.keys(), here.project, ...withKnowledge(shields.home), ...sharing.map((each) => each.project)];

  // One shield will do for names of folders, and making each project's own would search every checkout.
  const mask = (await shields.of(here)).withoutKeeping().mask();
  const projects = [];
  for (const project of new Set(ids)) {
    const place = project === here.project ? here : await checkoutOf(services, project);
    if (!place) continue;
    const worktree = mask(place.worktree);
    projects.push({ sessions: 0, prompts: 0, events: 0, ...totals.get(project), project, worktree });
  }
  const folders = projects.map(({ worktree }) => worktree.split(/[\\/]/).filter(Boolean));
  return projects.map((each, index) => ({ ...each, name: tellingName(folders, index, each.project) }));
}

/** One folder may have held two repositories in turn, which only their ids tell apart. */
function tellingName(folders: string[][], index: number, project: string): string {
  const own = folders[index] ?? [];
  const others = folders.filter((other) => other !== own && other.at(-1) === own.at(-1));
  for (let depth = 1; depth <= own.length; depth++) {
    const name = own.slice(-depth).join('/');
    if (others.every((other) => other.slice(-depth).join('/') !== name)) return name;
  }
  return `${own.at(-1) ?? 'No folder'} (${project.slice(0, 6)})`;
}
