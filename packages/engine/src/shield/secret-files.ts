import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { classifyPath, type Learned, learnFromFile } from '@carryon/shield';
import { readSmallFile, stampOf } from '../system/files.ts';

/** The search is breadth first and bounded, as a project can be a whole home folder. Deeper files are learned when read. */
const MOST_FOLDERS = 400;
const NOT_THE_PROJECTS_OWN = /^(?:\.git|node_modules|vendor|\.?venv|target|dist|build|\.next|\.cache|__pycache__)$/;

function entriesOf(folder: string) {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** The values in a worktree's secret files. */
export class SecretFiles {
  readonly #files = new Map<string, { stamp: string; versions: Learned[] }>();
  #rootStamp: string | undefined;

  constructor(private readonly root: string) {}

  /** Looks at the known files and the top folder, or if `thorough` at every folder. Says whether any value changed. */
  refresh(thorough: boolean): boolean {
    const rootStamp = stampOf(this.root);
    if (thorough || this.#rootStamp === undefined) this.#discover(MOST_FOLDERS);
    else if (rootStamp !== this.#rootStamp) this.#discover(1);
    this.#rootStamp = rootStamp;

    let changed = false;
    for (const [path, file] of this.#files) {
      const stamp = stampOf(path);
      if (stamp === file.stamp) continue;
      // A value that was replaced a moment ago is still a secret, and `git diff` will show it.
      const learned = learnFromFile(path, readSmallFile(path) ?? '');
      file.stamp = stamp;
      if (file.versions.some((version) => isDeepStrictEqual(version, learned))) continue;
      file.versions.push(learned);
      changed = true;
    }
    return changed;
  }

  learned(isIgnored: (path: string) => boolean): Learned {
    const versions = [...this.#files].flatMap(([path, file]) => (isIgnored(path) ? [] : file.versions));
    return {
      knownValues: [...new Set(versions.flatMap(({ knownValues }) => knownValues))],
      knownSettings: versions.flatMap(({ knownSettings }) => knownSettings),
    };
  }

  #discover(limit: number): void {
    const folders = [this.root];
    for (const folder of folders) {
      for (const entry of entriesOf(folder)) {
        const path = join(folder, entry.name);
        if (entry.isDirectory()) {
          if (folders.length < limit && !NOT_THE_PROJECTS_OWN.test(entry.name)) folders.push(path);
        } else if (!this.#files.has(path) && classifyPath(path)) this.#files.set(path, { stamp: '', versions: [] });
      }
    }
  }
}
