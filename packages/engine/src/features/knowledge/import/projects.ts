import { basename } from 'node:path';
import type { Place } from '@carryon/core';
import { listEntries, type Origin, previewFix, reviewHealth } from '@carryon/memory/internal/knowledge';
import { moveKnowledge } from '../../../library/folders.ts';
import { openLibrary } from '../../../library/library.ts';
import type { Services } from '../../../services/services.ts';
import { folderProject } from '../../../system/locate.ts';

/** Finds the project that an imported item belongs to. Some tools keep only the name of a folder. */
export class Projects {
  /** The names that fit no project or several, each with the folders that it fits. */
  readonly unmapped = new Map<string, string[]>();
  readonly #found = new Map<string, Promise<Place | undefined>>();

  constructor(
    private readonly services: Services,
    private readonly options: { tool: string; here: Place; map: ReadonlyMap<string, string>; dryRun: boolean },
  ) {}

  /** Undefined for a name that is not mapped while any project is excluded, as it could be that one's. */
  of(origin: Origin): Promise<Place | undefined> {
    if ('global' in origin) return Promise.resolve(this.options.here);
    if ('folder' in origin) return this.services.places.of(origin.folder);
    const found = this.#found.get(origin.name) ?? this.#named(origin.name);
    this.#found.set(origin.name, found);
    return found;
  }

  async #named(name: string): Promise<Place | undefined> {
    const { archive, places, config } = this.services;
    const { tool, here, map, dryRun } = this.options;
    // Until it is mapped, it is a project of its own, which `--all` reaches.
    const held = { project: folderProject(`${tool}:${name}`), worktree: `${tool}:${name}` };
    const known = [here, ...(await archive.store.worktrees()), ...(await archive.store.sessions())];
    // A linked worktree is named `parent/worktree`.
    const fitting = known.filter(({ worktree }) => basename(worktree) === name.split('/')[0]);
    const isClear = new Set(fitting.map(({ project }) => project)).size === 1;
    const folder = map.get(name);
    const place = folder === undefined ? isClear && fitting[0] : await places.of(folder);
    if (!place) {
      this.unmapped.set(name, [...new Set(fitting.map(({ worktree }) => worktree))]);
      return config.memory.exclude.length > 0 ? undefined : held;
    }
    const to = { project: place.project, worktree: place.worktree };
    if (!dryRun) await this.#adopt(held, to);
    return to;
  }

  /** Moves what an earlier run held under the name, and masks it again, now that the project's secrets are known. */
  async #adopt(held: Place, place: Place): Promise<void> {
    const { archive, shields } = this.services;
    if ((await archive.store.sessions({ project: held.project, limit: 1 })).length > 0) {
      await archive.store.relink(held.worktree, place);
      await archive.remask(place);
    }
    if (listEntries(await openLibrary(this.services, held), ['personal']).entries.length === 0) return;
    moveKnowledge(shields.home, held.project, place.project);
    const library = await openLibrary(this.services, place);
    const { entries, findings } = await reviewHealth(library);
    const moved = entries.filter(({ scope, source }) => scope === 'personal' && source?.startsWith(this.options.tool));
    const leaks = findings.filter(({ type, subject }) => type === 'secret' && moved.some(({ id }) => id === subject));
    for (const fix of leaks.flatMap(({ fixes = [] }) => fixes)) await previewFix(library, fix)?.apply();
  }
}
