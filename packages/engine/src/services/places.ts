import { existsSync } from 'node:fs';
import type { Place, Worktree } from '@carryon/core';
import type { GuardedStore } from '@carryon/memory';
import { folderProject, locate } from '../system/locate.ts';

/** Finds where a folder belongs, and keeps the store in step when a folder is renamed or becomes a repository. */
export class Places {
  readonly #found = new Map<string, Promise<Worktree>>();

  constructor(
    private readonly store: GuardedStore,
    /** Called when a project's id has changed, and no worktree has the old one any more. */
    private readonly onRenamed?: (from: string, to: string) => void,
  ) {}

  /** Remembered, as a backfill asks about the same few folders thousands of times. */
  of(cwd: string | undefined): Promise<Place> {
    if (cwd === undefined) return Promise.resolve({ project: folderProject(''), worktree: '' });
    return this.#found.get(cwd) ?? this.refresh(cwd);
  }

  refresh(cwd: string): Promise<Worktree> {
    const found = locate(cwd).then((located) => this.#reconcile(located));
    this.#found.set(cwd, found);
    found.catch(() => this.#found.delete(cwd));
    return found;
  }

  async #reconcile(located: Worktree): Promise<Worktree> {
    const known = await this.store.worktrees();
    const atPath = known.find(({ worktree }) => worktree === located.worktree);
    if (!existsSync(located.worktree)) return atPath ?? located;

    const isShallow = ({ project, origin }: Worktree) => project === origin;
    const clones = known.filter(({ origin }) => origin !== undefined && origin === located.origin);
    const project = (isShallow(located) && clones.find((clone) => !isShallow(clone))?.project) || located.project;
    const before = known.find(
      ({ marker, worktree }) =>
        marker === located.marker && (worktree === located.worktree || (marker && !existsSync(worktree))),
    );
    const present: Worktree = { ...located, project, freshAt: before?.freshAt };

    if (before) await this.#move(before, present);
    else await this.store.putWorktree(present);
    for (const clone of clones.filter((other) => other !== before && isShallow(other))) {
      await this.#move(clone, { ...clone, project });
    }
    return present;
  }

  async #move(from: Worktree, to: Worktree): Promise<void> {
    const moved = from.project !== to.project || from.worktree !== to.worktree;
    if (moved) await this.store.relink(from.worktree, to);
    if (moved || from.origin !== to.origin) await this.store.putWorktree(to);
    if (from.project === to.project) return;
    const isInUse = (await this.store.worktrees()).some(({ project }) => project === from.project);
    if (!isInUse) this.onRenamed?.(from.project, to.project);
  }
}
