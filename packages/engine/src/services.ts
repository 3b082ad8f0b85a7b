import type { Store, TranscriptReader } from '@carryon/core';
import { Archive, type ArchiveOptions } from '@carryon/memory';
import type { Config } from './config/schema.ts';
import { Places } from './places.ts';

/** What everything that touches the store works with. */
export interface Services {
  archive: Archive;
  places: Places;
  readers: readonly TranscriptReader[];
  config: Config;
  now(): Date;
}

export interface ServiceOptions extends Pick<ArchiveOptions, 'maskFor' | 'now'> {
  store: Store;
  readers: readonly TranscriptReader[];
  config: Config;
}

export function createServices({ store, readers, config, maskFor, now = () => new Date() }: ServiceOptions): Services {
  const places = new Places(store);
  const archive = new Archive({ store, maskFor, now, placeOf: (cwd) => places.of(cwd) });
  return { archive, places, readers, config, now };
}
