import type { Spool } from './team.ts';

/** What could be read of a damaged store. */
export interface Salvaged {
  /** The sessions that are known to have lost events, with how many each had, if that is known. */
  incomplete: { id: string; events?: number }[];
  /** The transcripts that the store had read. */
  transcripts: string[];
}

/** A backend whose stores are single files, so that they can be backed up, and mended when they are damaged. */
export interface StoreFiles {
  /** Makes the store if there is none. */
  open(path: string): Promise<Spool>;
  /** What is wrong with a store, which stays as it is. */
  check(path: string): Promise<string[]>;
  /** Writes the store as it is at one moment to a new file, while others go on using it. */
  copy(path: string, target: string): Promise<void>;
  /** Moves a damaged store away, and leaves one that has only its tombstones. */
  setAside(path: string, target: string): Promise<void>;
  /** Makes a store at `target` of all that can be read of a damaged one. It is only for `Archive.absorb` to read. */
  salvage(path: string, target: string): Promise<Salvaged>;
}
