import type { Place, TranscriptReader } from '@carryon/core';
import { locate, readerFor, type TranscriptFile } from '@carryon/engine/internal';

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
