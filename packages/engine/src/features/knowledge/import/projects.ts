import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { Place } from '@carryon/core';
import { listEntries, type Origin, previewFix, reviewHealth } from '@carryon/memory/internal/knowledge';
import { moveKnowledge } from '../../../library/folders.ts';
import { openLibrary } from '../../../library/library.ts';
import type { Services } from '../../../services/services.ts';
import { folderProject } from '../../../system/locate.ts';
import { flattened, foldersSpelledLike } from './spelling.ts';

/** Finds the project that an imported item belongs to. Some tools keep only the name of a folder, or garble its path. */
export class Projects {
  /** The names that fit no project or several, each with the folders that it fits. */
  readonly unmapped = new Map<string, string[]>();
  /** The names of the map that have been used. */
  readonly mapped = new Set<string>();
  readonly #found = new Map<string, Promise<Place | undefined>>();

  constructor(
    private readonly services: Services,
    private readonly options: { tool: string; here: Place; map: ReadonlyMap<string, string>; dryRun: boolean },
  ) {}

  /** Undefined for a name that is not mapped while any project is excluded, as it could be that one's. */
  of(origin: Origin): Promise<Place | undefined> {
    if ('global' in origin) return Promise.resolve(this.options.here);
    if ('folder' in origin && existsSync(origin.folder)) return this.services.places.of(origin.folder);
    const key = 'folder' in origin ? origin.folder : origin.name;
    const found = this.#found.get(key) ?? ('folder' in origin ? this.#missing(key) : this.#named(key));
    this.#found.set(key, found);
    return found;
  }

  /** A folder that is not there. The map may name it by its path, or by the end of that, in any spelling. */
  async #missing(path: string): Promise<Place> {
    const { archive, places } = this.services;
    const { map, dryRun } = this.options;
    const held = await places.of(path);
    const names = [...map.keys()].filter((each) => `-${flattened(path)}`.endsWith(`-${flattened(each)}`));
    const [name] = names.sort((a, b) => b.length - a.length);
    if (name !== undefined) this.mapped.add(name);
    // A worktree that has been removed still belongs to its project.
    else if ((await archive.store.worktrees()).some(({ worktree }) => worktree === path)) return held;

    const fitting = foldersSpelledLike(path);
    const folder = name === undefined ? (fitting.length === 1 ? fitting[0] : undefined) : map.get(name);
    if (folder === undefined) {
      this.unmapped.set(path, fitting);
      return held;
    }
    const { project, worktree } = await places.of(folder);
    if (!dryRun && worktree !== held.worktree) await this.#adopt(held, { project, worktree });
    return { project, worktree };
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
    if (folder !== undefined) this.mapped.add(name);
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
