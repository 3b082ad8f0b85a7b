import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { StoreFiles } from '@carryon/core';
import { exclusively } from '@carryon/memory/internal/knowledge';
import { findTranscripts, type IngestReport, type TranscriptFile } from '../archive/ingest.ts';
import type { Services, WithStore } from '../services/services.ts';
import type { Home } from '../system/home.ts';

/** Beside a store that was set aside, once all that it held has been taken in. */
const DONE = 'recovered';

export interface Recovery {
  /** Where the damaged stores are now: one, unless an earlier recovery was cut short. */
  setAside: string[];
  /** How many events came from those, and how many from transcripts. */
  salvaged: number;
  reread: number;
  /** The sessions that are known to have fewer events than they had. */
  incomplete: string[];
  /** Transcripts that could not be read. */
  problems: string[];
}

interface Means {
  withStore: WithStore;
  ingest(services: Services, files: TranscriptFile[]): Promise<IngestReport>;
}

const asideFolder = ({ dataDir }: Home) => join(dataDir, 'damaged');

function unrecovered(home: Home): string[] {
  const folder = asideFolder(home);
  return (existsSync(folder) ? readdirSync(folder).sort() : [])
    .map((name) => join(folder, name, basename(home.storeFile)))
    .filter((path) => existsSync(path) && !existsSync(join(dirname(path), DONE)));
}

/** What `recoverStore` would mend. It reads the whole store, and changes nothing. */
export async function storeProblems(home: Home, stores: StoreFiles): Promise<string[]> {
  const unfinished = unrecovered(home).map((path) => `The recovery from ${path} was cut short.`);
  return [...(await stores.check(home.storeFile)), ...unfinished];
}

/**
 * Sets the store aside if it is damaged, and fills a new one from it and from the transcripts. Sessions may go on
 * meanwhile. If it is cut short, the next call finishes it.
 */
export async function recoverStore(home: Home, stores: StoreFiles, { withStore, ingest }: Means): Promise<Recovery> {
  return exclusively(join(home.dataDir, 'locks', 'recovery'), async () => {
    if ((await stores.check(home.storeFile)).length > 0) {
      const now = new Date().toISOString().replaceAll(':', '-');
      await stores.setAside(home.storeFile, join(asideFolder(home), now, basename(home.storeFile)));
    }
    const recovery: Recovery = { setAside: unrecovered(home), salvaged: 0, reread: 0, incomplete: [], problems: [] };
    await withStore(home.storeFile, async (services) => {
      for (const path of recovery.setAside) await recoverFrom(services, stores, ingest, path, recovery);
    });
    return recovery;
  });
}

async function recoverFrom(
  services: Services,
  stores: StoreFiles,
  ingest: Means['ingest'],
  path: string,
  recovery: Recovery,
): Promise<void> {
  const { archive } = services;
  const readers = await services.loadReaders();
  const scratch = join(dirname(path), 'salvage');
  const { incomplete, transcripts } = await stores.salvage(path, join(scratch, 'store.db'));
  const salvaged = await stores.open(join(scratch, 'store.db'));
  try {
    // Events keep the order in which they arrive, so a session with gaps is better read from its transcript.
    const gapped = incomplete.map(({ id }) => id);
    recovery.salvaged += (await archive.absorb(salvaged, gapped)).events;
    const present = transcripts.filter((transcript) => existsSync(transcript));
    const known = present.length > 0 ? await findTranscripts(readers, present) : [];
    const files = new Map([...known, ...(await findTranscripts(readers, []))].map((file) => [file.path, file]));
    const { events, problems } = await ingest(services, [...files.values()]);
    recovery.reread += events;
    recovery.problems.push(...problems);
    if (gapped.length > 0) recovery.salvaged += (await archive.absorb(salvaged)).events;
  } finally {
    await salvaged.close();
    rmSync(scratch, { recursive: true });
  }
  for (const { id, events = 1 } of incomplete)
    if (((await archive.store.session(id))?.events ?? 0) < events) recovery.incomplete.push(id);
  writeFileSync(join(dirname(path), DONE), '', { mode: 0o600 });
}
