import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { CarryonError, describeError } from '@carryon/core';
import { classifyPath, type Learned, learnFromFile } from '@carryon/shield';
import { readText, stampOf } from '../system/files.ts';

/** The search is breadth first and bounded, as a project can be a whole home folder. Deeper files are learned when read. */
const MOST_FOLDERS = 400;
const NOT_THE_PROJECTS_OWN = /^(?:\.git|node_modules|vendor|\.?venv|target|dist|build|\.next|\.cache|__pycache__)$/;
const LARGEST_FILE = 4_000_000;

function entriesOf(folder: string) {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

interface Folder {
  stamp: string;
  subfolders: string[];
  /** The names of the files that have been looked at. */
  seen: Set<string>;
}

interface SecretFile {
  stamp: string;
  /** What it holds now, or why that cannot be read as text. */
  content?: string | CarryonError;
  versions: Learned[];
}

/** What the secret files of a worktree hold, but for those that the user has exempted. */
export interface SecretContents {
  learned: Learned;
  /** By path. */
  texts: ReadonlyMap<string, string>;
  unread: CarryonError[];
}

/** The values in a worktree's secret files. */
export class SecretFiles {
  readonly #files = new Map<string, SecretFile>();
  readonly #folders = new Map<string, Folder>();

  constructor(private readonly root: string) {}

  /** Looks at the known files and the top folder, or if `thorough` at every folder. Says whether any value changed. */
  refresh(thorough: boolean): boolean {
    this.#discover(thorough || this.#folders.size === 0 ? MOST_FOLDERS : 1);

    let changed = false;
    for (const [path, file] of this.#files) {
      const stamp = stampOf(path);
      if (stamp === file.stamp) continue;
      const content = stamp ? contentOf(path) : '';
      changed ||= typeof content !== 'string' || file.content instanceof CarryonError;
      Object.assign(file, { stamp, content });
      // A value that was replaced a moment ago is still a secret, and `git diff` will show it.
      const learned = learnFromFile(path, typeof content === 'string' ? content : '');
      if (file.versions.some((version) => isDeepStrictEqual(version, learned))) continue;
      file.versions.push(learned);
      changed = true;
    }
    return changed;
  }

  contents(isIgnored: (path: string) => boolean): SecretContents {
    const files = [...this.#files].filter(([path]) => !isIgnored(path));
    const versions = files.flatMap(([, file]) => file.versions);
    return {
      learned: {
        knownValues: [...new Set(versions.flatMap(({ knownValues }) => knownValues))],
        knownSettings: versions.flatMap(({ knownSettings }) => knownSettings),
      },
      texts: new Map(files.flatMap(([path, { content }]) => (typeof content === 'string' ? [[path, content]] : []))),
      unread: files.flatMap(([, { content }]) => (content instanceof CarryonError ? content : [])),
    };
  }

  #discover(limit: number): void {
    const paths = [this.root];
    for (const path of paths) paths.push(...this.#list(path).subfolders.slice(0, limit - paths.length));
  }

  /** A folder is listed again only when it has changed, and each name in it is judged once. */
  #list(path: string): Folder {
    const stamp = stampOf(path);
    const before = this.#folders.get(path);
    if (before?.stamp === stamp) return before;
    const folder: Folder = { stamp, subfolders: [], seen: before?.seen ?? new Set() };
    this.#folders.set(path, folder);
    for (const entry of entriesOf(path)) {
      if (entry.isDirectory()) {
        if (!NOT_THE_PROJECTS_OWN.test(entry.name)) folder.subfolders.push(join(path, entry.name));
      } else if (!folder.seen.has(entry.name)) {
        folder.seen.add(entry.name);
        const format = classifyPath(`${path}/${entry.name}`)?.format;
        if (format && format !== 'opaque') this.#files.set(join(path, entry.name), { stamp: '', versions: [] });
      }
    }
    return folder;
  }
}

function contentOf(path: string): string | CarryonError {
  const unread = (why: string, remedy: string) =>
    new CarryonError(
      'secret-file-unread',
      `The secrets in ${path} are not known, and so not masked elsewhere: ${why}`,
      remedy,
    );
  try {
    const text = readText(path, LARGEST_FILE);
    // A key in DER, or a slide deck called `.key`, is as it should be, and has no text to learn.
    if (!text.includes('\0') || classifyPath(path)?.format === 'armoured') return text;
    return unread('it is not text.', 'Save it as UTF-8.');
  } catch (error) {
    return unread(describeError(error), 'If it holds none, add it to your shieldignore.');
  }
}
