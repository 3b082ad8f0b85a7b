import type { Embedder, Store, TranscriptReader } from '@carryon/core';
import { Archive } from '@carryon/memory';
import type { Config } from './config/schema.ts';
import { moveKnowledge } from './knowledge/folders.ts';
import { embedderFor } from './memory/embedder.ts';
import { exclusion } from './memory/exclusion.ts';
import { Places } from './places.ts';
import type { Shields } from './shield/project-shield.ts';
import { noteIfUnstored } from './shield/scrub.ts';

/** What everything that touches the store works with. */
export interface Services {
  archive: Archive;
  places: Places;
  shields: Shields;
  readers: readonly TranscriptReader[];
  config: Config;
  embedder: Embedder | undefined;
  now(): Date;
}

export interface ServiceOptions extends Pick<Services, 'shields' | 'readers' | 'config'> {
  store: Store;
  now?(): Date;
}

export function createServices({ store, shields, readers, config, now = () => new Date() }: ServiceOptions): Services {
  const places = new Places(store, (from, to) => moveKnowledge(shields.home, from, to));
  const archive = new Archive({
    store,
    now,
    placeOf: (cwd) => places.of(cwd),
    excludes: exclusion(config.memory.exclude, places),
    async maskFor(place) {
      const shield = await shields.of(place);
      await noteIfUnstored(services, shield);
      return shield.mask();
    },
  });
  const embedder = embedderFor(config.memory, shields.home.dataDir, process.env);
  const services: Services = { archive, places, shields, readers, config, embedder, now };
  return services;
}
