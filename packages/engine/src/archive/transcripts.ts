import type { Place, TranscriptReader } from '@carryon/core';
import type { Archive } from '@carryon/memory';
import { locate } from '../system/locate.ts';
import { readerFor, type TranscriptFile } from './ingest.ts';

/** Those of `files` whose session began in a place that `isWanted`. It reads only the start of each, and stores nothing. */
export async function transcriptsFrom(
  readers: readonly TranscriptReader[],
  files: TranscriptFile[],
  isWanted: (place: Place) => boolean | Promise<boolean>,
): Promise<TranscriptFile[]> {
  const verdicts = new Map<string, boolean>();
  const wanted: TranscriptFile[] = [];
  for (const file of files) {
    // One that cannot be read belongs to no place. `carryon ingest` says what is wrong with it.
    const cwd = await folderOf(readers, file).catch(() => undefined);
    if (cwd === undefined) continue;
    if (!verdicts.has(cwd)) verdicts.set(cwd, await isWanted(await locate(cwd)));
    if (verdicts.get(cwd)) wanted.push(file);
  }
  return wanted;
}

async function folderOf(readers: readonly TranscriptReader[], { path }: TranscriptFile): Promise<string | undefined> {
  const reader = await readerFor(readers, path);
  for await (const { session } of reader?.read(path, undefined) ?? []) if (session.cwd) return session.cwd;
  return undefined;
}

/** Whether reading the file would give the archive anything new. */
export async function hasUnread(
  archive: Archive,
  reader: TranscriptReader,
  { path }: TranscriptFile,
): Promise<boolean> {
  const source = await archive.store.source(path);
  for await (const { events } of reader.read(path, source?.cursor)) if (events.length > 0) return true;
  return false;
}
