import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Place } from '@carryon/core';
import { replaceFile } from '@carryon/memory/internal';
import { fileNameFor, readSmallFile, stampOf } from '../system/files.ts';

/**
 * The places whose shield has learned something since what they shared on one server was last masked. They are kept in
 * files, as the server may be down, and the process that learned may not be the one that sends.
 */
export class Rechecks {
  constructor(private readonly folder: string) {}

  add({ project, worktree }: Place): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const path = join(this.folder, `${fileNameFor(`${project} ${worktree}`)}.json`);
    replaceFile(path, JSON.stringify({ project, worktree }), { mode: 0o600 });
  }

  /** Gives the places to `check`. They stay if that fails, as does one that is added again meanwhile. */
  async settle<T>(check: (places: Place[]) => Promise<T>): Promise<T> {
    const files = (existsSync(this.folder) ? readdirSync(this.folder) : [])
      .filter((name) => name.endsWith('.json'))
      .map((name) => join(this.folder, name))
      .map((path) => ({ path, stamp: stampOf(path), text: readSmallFile(path) }));
    const result = await check(files.flatMap(({ text }): Place[] => (text ? [JSON.parse(text)] : [])));
    for (const { path, stamp } of files) if (stampOf(path) === stamp) rmSync(path, { force: true });
    return result;
  }
}
