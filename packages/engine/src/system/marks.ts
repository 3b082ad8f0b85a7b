import { appendFileSync, existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileNameFor, readSmallFile } from './files.ts';
import type { Home } from './home.ts';

const KEPT_MS = 30 * 86_400_000;

/** True if it made the file, false if that was there already, and undefined if it can do neither. */
function create(folder: string, name: string): boolean | undefined {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(join(folder, name), '', { flag: 'wx', mode: 0o600 });
    return true;
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    return code === 'EEXIST' && syscall === 'open' ? false : undefined;
  }
}

/** Removes what has lain unchanged in `folder` for a month. It never throws. */
export function forgetOld(folder: string): void {
  try {
    for (const path of readdirSync(folder).map((name) => join(folder, name))) {
      if (statSync(path).mtimeMs < Date.now() - KEPT_MS) rmSync(path, { recursive: true });
    }
  } catch {
    // There is nothing to forget, or another process is forgetting it.
  }
}

/** Remembers what has been said, so that it is said once. Marks are empty files, as a hook process lives for one event. */
export class Marks {
  readonly #seen = new Map<string, Set<string>>();

  /** By scope, the postponed lines that could not be written down. */
  readonly #unwritten = new Map<string, string[]>();
  readonly #folder: string;

  constructor({ dataDir }: Home) {
    this.#folder = join(dataDir, 'marks');
  }

  set(scope: string, name: string): void {
    this.setIfNew(scope, name);
  }

  /** Sets a mark, and is true if no process had set it before. */
  setIfNew(scope: string, name: string): boolean {
    const seen = this.#seen.get(scope) ?? new Set();
    if (seen.has(name)) return false;
    this.#seen.set(scope, seen.add(name));
    // What is to be said may be that carryon's own folder cannot be written.
    const made = create(join(this.#folder, fileNameFor(scope)), fileNameFor(name));
    return made ?? create(tmpdir(), `carryon-told-${fileNameFor(scope + name)}`) ?? true;
  }

  has(scope: string, name: string): boolean {
    return this.#seen.get(scope)?.has(name) || existsSync(join(this.#folder, fileNameFor(scope), fileNameFor(name)));
  }

  /** Keeps a line that cannot be said now, for whichever process can say it next. Its scope must have a mark. */
  postpone(scope: string, line: string): void {
    try {
      appendFileSync(this.#postponedPath(scope), `${line}\n`, { mode: 0o600 });
    } catch {
      this.#unwritten.set(scope, [...(this.#unwritten.get(scope) ?? []), line]);
    }
  }

  takePostponed(scope: string): string[] {
    const path = this.#postponedPath(scope);
    const written = existsSync(path) ? (readSmallFile(path)?.split('\n').filter(Boolean) ?? []) : [];
    if (written.length > 0) rmSync(path, { force: true });
    return [...written, ...(this.#unwritten.get(scope)?.splice(0) ?? [])];
  }

  #postponedPath(scope: string): string {
    return join(this.#folder, fileNameFor(scope), 'postponed');
  }

  /** Removes one mark, or with no `name` all of a scope's. */
  remove(scope: string, name?: string): void {
    if (name === undefined) this.#seen.delete(scope);
    else this.#seen.get(scope)?.delete(name);
    const path = join(this.#folder, fileNameFor(scope), name === undefined ? '' : fileNameFor(name));
    if (existsSync(path)) rmSync(path, { recursive: true, force: true });
  }

  forgetOld(): void {
    forgetOld(this.#folder);
  }
}
