import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { checkSqliteStore, openSqliteStore, salvageSqliteStore, setSqliteStoreAside } from '@carryon/backend-sqlite';
import { findHome, findTranscripts, type Home, loadConfig, type Services } from '@carryon/engine';
import { backfill } from './backfill.ts';
import { count } from './output.ts';
import { closeServices, openServices } from './services.ts';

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

const asideFolder = ({ dataDir }: Home) => join(dataDir, 'damaged');

function unrecovered(home: Home): string[] {
  const folder = asideFolder(home);
  return (existsSync(folder) ? readdirSync(folder).sort() : [])
    .map((name) => join(folder, name, basename(home.storeFile)))
    .filter((path) => existsSync(path) && !existsSync(join(dirname(path), DONE)));
}

/** What `recoverStore` would mend. It reads the whole store, and changes nothing. */
export async function storeProblems(): Promise<string[]> {
  const home = findHome(process.env);
  const unfinished = unrecovered(home).map((path) => `The recovery from ${path} was cut short.`);
  return [...checkSqliteStore(home.storeFile), ...unfinished];
}

/**
 * Sets the store aside if it is damaged, and fills a new one from it and from the transcripts. Sessions may go on
 * meanwhile. If it is cut short, the next call finishes it.
 */
export async function recoverStore(): Promise<Recovery> {
  const home = findHome(process.env);
  const { exclusively } = await import('@carryon/memory/internal/knowledge');
  return exclusively(join(home.dataDir, 'locks', 'recovery'), async () => {
    if (checkSqliteStore(home.storeFile).length > 0) {
      const now = new Date().toISOString().replaceAll(':', '-');
      setSqliteStoreAside(home.storeFile, join(asideFolder(home), now, basename(home.storeFile)));
    }
    const recovery: Recovery = { setAside: unrecovered(home), salvaged: 0, reread: 0, incomplete: [], problems: [] };
    const services = await openServices(loadConfig(home.configFile).config, { storeFile: home.storeFile });
    try {
      for (const path of recovery.setAside) await recoverFrom(services, path, recovery);
    } finally {
      await closeServices(services);
    }
    return recovery;
  });
}

async function recoverFrom(services: Services, path: string, recovery: Recovery): Promise<void> {
  const { archive, readers } = services;
  const scratch = join(dirname(path), 'salvage');
  const { incomplete, transcripts } = await salvageSqliteStore(path, join(scratch, 'store.db'));
  const salvaged = await openSqliteStore(join(scratch, 'store.db'));
  try {
    // Events keep the order in which they arrive, so a session with gaps is better read from its transcript.
    const gapped = incomplete.map(({ id }) => id);
    recovery.salvaged += (await archive.absorb(salvaged, gapped)).events;
    const present = transcripts.filter((transcript) => existsSync(transcript));
    const known = present.length > 0 ? await findTranscripts(readers, present) : [];
    const files = new Map([...known, ...(await findTranscripts(readers, []))].map((file) => [file.path, file]));
    const { events, problems } = await backfill(services, [...files.values()]);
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

export function describeRecovery({ setAside, salvaged, reread, incomplete, problems }: Recovery): string {
  if (setAside.length === 0) return 'The store is sound.';
  return [
    `Recovered ${count(salvaged, 'event')} from the damaged store, and ${reread.toLocaleString('en')} from transcripts.`,
    incomplete.length > 0 && `Events were lost from ${count(incomplete.length, 'session')}, such as ${incomplete[0]}.`,
    ...problems,
    `The damaged store is kept at ${setAside.join(' and ')}. \`carryon forget\` does not reach it, so delete it when you no longer need it.`,
  ]
    .filter(Boolean)
    .join(' ');
}
