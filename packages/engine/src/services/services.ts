import type { Embedder, Spool, TranscriptReader } from '@carryon/core';
import { Archive } from '@carryon/memory';
import { exclusion } from '../archive/exclusion.ts';
import type { Config } from '../config/schema.ts';
import { embedderFor } from '../features/recall/embedder.ts';
import { moveKnowledge } from '../library/folders.ts';
import { loadKnowledge } from '../library/load.ts';
import { archiveMask, archiveScreen, unscreenedIn } from '../scrub/masking.ts';
import { noteIfUnstored } from '../scrub/scrub.ts';
import type { Shields } from '../secrets/shields.ts';
import type { Connect } from '../servers/link.ts';
import { Team } from '../servers/team.ts';
import { Scrubber } from './jobs.ts';
import { Places } from './places.ts';

/** What everything that touches the store works with. */
export interface Services {
  archive: Archive;
  /** @internal */
  places: Places;
  /** @internal */
  team: Team;
  /** @internal */
  scrubber: Scrubber;
  shields: Shields;
  readers: readonly TranscriptReader[];
  config: Config;
  embedder: Embedder | undefined;
  now(): Date;
}

export interface ServiceOptions extends Pick<Services, 'shields' | 'readers' | 'config'> {
  store: Spool;
  /** How to reach teams' servers, and the one that takes every project, if there is such a one. */
  servers?: { connect: Connect; url?: string };
  now?(): Date;
}

const noDriver: Connect = () =>
  Promise.reject(new Error("This program was built without a driver for teams' servers."));

export function createServices({
  store,
  servers,
  shields,
  readers,
  config,
  now = () => new Date(),
}: ServiceOptions): Services {
  const places = new Places(store, (from, to) => moveKnowledge(shields.home, from, to));
  const archive = new Archive({
    store,
    now,
    placeOf: (cwd) => places.of(cwd),
    excludes: exclusion(config.memory.exclude, places),
    async maskFor(place) {
      const shield = await shields.of(place);
      await noteIfUnstored(services, shield);
      return archiveMask(shield);
    },
    screenFor: async (place) => archiveScreen(await shields.of(place)),
    isHarness: (name) => services.readers.some(({ harness }) => harness === name),
    unscreened: unscreenedIn(shields.home),
  });
  const embedder = embedderFor(config.memory, shields.home.dataDir, process.env);
  const team = new Team({
    archive,
    spool: store,
    home: shields.home,
    env: process.env,
    connect: noDriver,
    shownName: async (name, place) => (await (await loadKnowledge()).openLibrary(services, place)).shownName(name),
    ...servers,
  });
  const scrubber = new Scrubber(() => services);
  const services: Services = { archive, places, team, scrubber, shields, readers, config, embedder, now };
  return services;
}
