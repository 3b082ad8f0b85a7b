// What `createCarryon` has replaced. Programs written against it keep working.

import type { Effect, Spool, TranscriptReader } from '@carryon/core';
import { maskingJob } from './features/shield/masking-job.ts';
import { answerFromStore } from './pipeline/background.ts';
import { assembleServices } from './pipeline/services.ts';
import type { Connect } from './servers/link.ts';
import type { BackgroundEvent, Host } from './services/events.ts';
import type { Services as Parts } from './services/services.ts';

/** @deprecated Use `Carryon`. */
export interface Services extends Parts {
  readers: readonly TranscriptReader[];
}

/** @deprecated Use `CarryonOptions`. */
export interface ServiceOptions extends Pick<Services, 'shields' | 'readers' | 'config'> {
  store: Spool;
  /** How to reach teams' servers, and the one that takes every project, if there is such a one. */
  servers?: { connect: Connect; url?: string };
  now?(): Date;
}

/** @deprecated Use `createCarryon`. */
export function createServices(options: ServiceOptions): Services {
  const { readers } = options;
  const harnesses = readers.map((reader) => ({
    name: reader.harness,
    title: reader.harness,
    declarations: [],
    reader: async () => reader,
  }));
  const loaders = { loadReaders: async () => readers, loadJobs: async () => [maskingJob] };
  return Object.assign(assembleServices({ ...options, ...loaders, harnesses, env: process.env }), { readers });
}

/**
 * Everything that an event leads to in the store. Calls for one host must not overlap. Masking the archive again goes
 * on after it has returned, until that is done or the store is closed.
 *
 * @deprecated Use `connect` or `background` of `createCarryon`.
 */
export function relay(services: Services, host: Host, event: BackgroundEvent): Promise<Effect[]> {
  return answerFromStore(services, host, event);
}
