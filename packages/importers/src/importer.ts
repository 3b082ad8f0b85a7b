import type { ImportItem } from '@carryon/memory/knowledge';

/** Where to look for a tool's store. */
export interface Surroundings {
  home: string;
  /** The root of the checkout that the user is in. */
  worktree: string;
  env: Readonly<Record<string, string | undefined>>;
}

/** Reads one tool's store. It changes nothing there, and runs nothing from it. */
export interface Importer {
  name: string;
  /** The folders in which the tool keeps its data, whether or not they exist. */
  roots(surroundings: Surroundings): string[];
  /** Paths from a root, any of which shows that the tool has used it. With none, the folder itself does. */
  signs?: string[];
  /** What cannot be read comes as a `skipped` item, and stops nothing else. */
  read(root: string, surroundings: Surroundings): Iterable<ImportItem>;
}
