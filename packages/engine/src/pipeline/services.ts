import type { Store } from '@carryon/core';
import { Archive } from '@carryon/memory';
import { exclusion } from '../archive/exclusion.ts';
import { moveKnowledge } from '../library/folders.ts';
import { loadLibrary } from '../library/load.ts';
import { archiveMask, archiveScreen, unscreenedIn } from '../scrub/masking.ts';
import { noteIfUnstored } from '../scrub/scrub.ts';
import { embedderFor } from '../semantic/embedder.ts';
import type { Connect } from '../servers/link.ts';
import { Team } from '../servers/team.ts';
import { type Detach, type Job, Jobs } from '../services/jobs.ts';
import { Places } from '../services/places.ts';
import type { Services } from '../services/services.ts';

interface Parts extends Pick<Services, 'shields' | 'loadReaders' | 'readingThread' | 'harnesses' | 'config' | 'env'> {
  store: Store;
  loadJobs(): Promise<readonly Job[]>;
  detach?: Detach;
  servers?: { connect: Connect; url?: string };
  now?(): Date;
}

const noDriver: Connect = () =>
  Promise.reject(new Error("This program was built without a driver for teams' servers."));

export function assembleServices({
  store,
  servers,
  loadJobs,
  detach,
  now = () => new Date(),
  ...given
}: Parts): Services {
  const { shields, config, env } = given;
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
    isHarness: (name) => given.harnesses.some((harness) => harness.name === name),
    unscreened: unscreenedIn(shields.home),
  });
  const team = new Team({
    archive,
    store,
    home: shields.home,
    env,
    connect: noDriver,
    shownName: async (name, place) => (await (await loadLibrary()).openLibrary(services, place)).shownName(name),
    ...servers,
  });
  const services: Services = {
    ...given,
    archive,
    places,
    team,
    jobs: new Jobs(loadJobs, () => services, detach),
    embedder: embedderFor(config.memory, shields.home, env),
    now,
  };
  return services;
}
