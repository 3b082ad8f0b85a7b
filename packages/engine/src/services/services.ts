import type { Embedder, Env, Harness, HowToFetch, TranscriptReader } from '@carryon/core';
import type { Archive } from '@carryon/memory';
import type { Config } from '../config/schema.ts';
import type { Shields } from '../secrets/shields.ts';
import type { Team } from '../servers/team.ts';
import type { Jobs } from './jobs.ts';
import type { Places } from './places.ts';

/** What everything that touches the store works with. */
export interface Services {
  archive: Archive;
  /** @internal */
  places: Places;
  /** @internal */
  team: Team;
  /** @internal */
  jobs: Jobs;
  /** @internal */
  harnesses: readonly Harness[];
  /** @internal */
  env: Env;
  /** @internal Most calls read no transcript, and start sooner without the readers. */
  loadReaders(): Promise<readonly TranscriptReader[]>;
  /** @internal */
  readingThread?: URL;
  /** @internal Set while they answer a model that cannot run carryon's commands. */
  howToFetch?: HowToFetch;
  /** @internal Set while they answer an adapter that wants the routine notices. */
  showsRoutine?: boolean;
  shields: Shields;
  config: Config;
  embedder: Embedder | undefined;
  now(): Date;
}

/** Runs `use` with services on the store in `storeFile`, and closes them again. */
export type WithStore = <T>(storeFile: string, use: (services: Services) => Promise<T>) => Promise<T>;
