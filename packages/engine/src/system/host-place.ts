import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { ProcessId, Worktree } from '@carryon/core';
import { fileNameFor } from './files.ts';
import type { Home } from './home.ts';
import { locate } from './locate.ts';
import { forgetOld } from './marks.ts';

/**
 * Where one harness process works, as it was when its session started. That is kept in a file, since a fallback hook
 * lives for one event, and git can take seconds to find a large repository's first commit.
 */
export class HostPlace {
  readonly #folder: string;
  readonly #path: string;
  #place: Promise<Worktree> | undefined;

  constructor(
    home: Home,
    process: ProcessId,
    private readonly cwd: string,
  ) {
    this.#folder = join(home.dataDir, 'places');
    this.#path = join(this.#folder, fileNameFor(JSON.stringify([process, cwd])));
  }

  get(): Promise<Worktree> {
    this.#place ??= this.#read().catch(() => this.refresh());
    return this.#place;
  }

  refresh(): Promise<Worktree> {
    this.#place = locate(this.cwd).then((place) => this.#write(place));
    return this.#place;
  }

  async #read(): Promise<Worktree> {
    const place: Worktree = JSON.parse(readFileSync(this.#path, 'utf8'));
    return { ...place, worktree: resolve(realpathSync.native(this.cwd), place.worktree) };
  }

  /** With the worktree as a way up from `cwd`, so that the file names no folder of a project that is excluded. */
  #write(place: Worktree): Worktree {
    try {
      const worktree = relative(realpathSync.native(this.cwd), place.worktree);
      forgetOld(this.#folder);
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      writeFileSync(this.#path, JSON.stringify({ ...place, worktree }), { mode: 0o600 });
    } catch {
      // The next process asks git again.
    }
    return place;
  }
}
