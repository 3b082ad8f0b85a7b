import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import type { Place } from '@carryon/core';
import { Library } from '@carryon/memory/knowledge';
import { withInertPlaceholders } from '../secrets/inert.ts';
import type { ProjectShield } from '../secrets/project-shield.ts';
import type { Services } from '../services/services.ts';
import { readGit } from '../system/git.ts';
import { projectsDir } from './folders.ts';

/** A place's entries and plans, behind the same masking step as the archive. */
export async function openLibrary(services: Services, place: Place, author?: string): Promise<Library> {
  const { archive, shields, config, now } = services;
  const { home } = shields;
  const mask = await archive.maskOf(place);
  const shield = await shields.of(place);
  return new Library({
    home: home.dataDir,
    projectDir: join(projectsDir(home), place.project),
    // What was imported may be known only by a name.
    worktree: isAbsolute(place.worktree) ? place.worktree : join(home.dataDir, 'nowhere'),
    mask: (text, shared) => (shared ? withInertPlaceholders(mask(text)) : mask(text)),
    secrets: secretsOf(shield),
    templates: config.knowledge.templates?.replace(/^~/, () => homedir()),
    author,
    now,
  });
}

function secretsOf(shield: ProjectShield): () => readonly string[] {
  let last: { kept: unknown; values: string[] } | undefined;
  return () => {
    const kept = shield.keeper.list();
    if (last?.kept !== kept)
      last = { kept, values: [...kept.map(({ value }) => value), ...shield.known().knownValues] };
    return last.values;
  };
}

/** The same for writing, which first learns who the author is, and of any secret file that is new. */
export async function openForWriting(services: Services, place: Place): Promise<Library> {
  await services.shields.of(place, { thorough: true });
  const author = services.config.knowledge.author ?? (await readGit(place.worktree, 'config', 'user.name'));
  return openLibrary(services, place, author || undefined);
}

/** One library for each project that has entries or plans of its own. `here` comes first. */
export async function allLibraries(services: Services, here: Place, { withExcluded = false } = {}): Promise<Library[]> {
  const { archive, shields } = services;
  const folder = projectsDir(shields.home);
  const personal = existsSync(folder) ? readdirSync(folder) : [];
  const known = (await archive.store.worktrees()).filter(
    ({ project, worktree }) => personal.includes(project) || existsSync(join(worktree, '.carryon')),
  );
  const libraries: Library[] = [];
  const seen = new Set<string>();
  for (const place of [here, ...known, ...personal.map((project) => ({ project, worktree: '' }))]) {
    if (seen.has(place.project)) continue;
    seen.add(place.project);
    if (withExcluded || !(await archive.excludes(place))) libraries.push(await openLibrary(services, place));
  }
  return libraries;
}
