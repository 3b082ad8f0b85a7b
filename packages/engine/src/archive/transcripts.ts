import type { Place, TranscriptReader } from '@carryon/core';
import type { Archive } from '@carryon/memory';
import { locate } from '../system/locate.ts';
import { readerFor, type TranscriptFile } from './ingest.ts';

/** Those of `files` whose session began in a place that `isWanted`. It stores nothing. */
export async function transcriptsFrom(
  readers: readonly TranscriptReader[],
  files: TranscriptFile[],
  isWanted: (place: Place) => boolean | Promise<boolean>,
): Promise<TranscriptFile[]> {
  const verdicts = new Map<string, boolean>();
  const wanted: TranscriptFile[] = [];
  for (const file of files) {
    // One that cannot be read belongs to no place. `carryon ingest` says what is wrong with it.
    const { folders = [], isShared } = (await foldersOf(readers, file).catch(() => undefined)) ?? {};
    const sessions: string[] = [];
    for (const [id, cwd] of folders) {
      if (!verdicts.has(cwd)) verdicts.set(cwd, await isWanted(await locate(cwd)));
      if (verdicts.get(cwd)) sessions.push(id);
    }
    if (sessions.length > 0) wanted.push(isShared ? { ...file, sessions } : file);
  }
  return wanted;
}

/** Where a file's sessions began, by their ids. The first speaks for the rest, unless the file holds many projects'. */
async function foldersOf(readers: readonly TranscriptReader[], { path }: TranscriptFile) {
  const reader = await readerFor(readers, path);
  const isShared = reader?.holdsManySessions;
  const folders = new Map<string, string>();
  for await (const { session } of reader?.read(path, undefined) ?? []) {
    if (session.cwd) folders.set(session.id, session.cwd);
    if (session.cwd && !isShared) break;
  }
  return { folders, isShared };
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
