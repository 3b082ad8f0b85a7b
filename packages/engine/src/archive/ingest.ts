import { existsSync, realpathSync, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import {
  addSkipped,
  CarryonError,
  describeError,
  NONE_SKIPPED,
  type Run,
  type Skipped,
  type TranscriptReader,
} from '@carryon/core';
import { scrubAll } from '../scrub/scrub.ts';
import type { Services } from '../services/services.ts';

/** An event waits for this much of an outdated session to be read again. A larger one is left to `carryon ingest`. */
const REREAD_BYTES = 16 << 20;

export interface TranscriptFile {
  path: string;
  bytes: number;
  modifiedAt: number;
  /** The user named this very file, so it is an error if it is no transcript. */
  named: boolean;
  /** In a file of many sessions, the only ones to read. */
  sessions?: string[];
}

export interface IngestReport {
  /** Transcripts read, whether or not they held anything new. */
  files: number;
  /** Sessions that gained events. */
  sessions: number;
  events: number;
  skipped: Skipped;
  /** Files in the folders that are no transcript of a known harness. */
  ignored: string[];
  /** What could not be read. The rest was. */
  problems: string[];
}

/** The files in or at `paths`, or with no paths all that the harnesses keep. A missing path is an error. */
export async function findTranscripts(
  readers: readonly TranscriptReader[],
  paths: string[],
): Promise<TranscriptFile[]> {
  const found = new Map<string, TranscriptFile>();
  const add = (path: string, named: boolean) => {
    const stat = statSync(path, { throwIfNoEntry: false });
    if (!stat?.isFile()) return;
    const real = realpathSync.native(path);
    found.set(real, { path: real, bytes: stat.size, modifiedAt: stat.mtimeMs, named });
  };
  for (const path of paths.length > 0 ? paths : readers.flatMap((reader) => reader.folders()).filter(existsSync)) {
    const stat = statSync(path, { throwIfNoEntry: false });
    if (!stat?.isDirectory() && !stat?.isFile()) {
      const cause = stat ? `${path} is not a regular file.` : `There is no file or folder at ${path}.`;
      throw new CarryonError(
        'path-missing',
        cause,
        'Give a transcript or a folder of them, or no path to read all that are found.',
      );
    }
    add(path, true);
    const more = stat.isFile()
      ? (await Promise.all(readers.map((reader) => reader.companions(path)))).flat()
      : await candidatesIn(path, readers);
    for (const each of more) add(each, false);
  }
  return [...found.values()];
}

async function candidatesIn(folder: string, readers: readonly TranscriptReader[]): Promise<string[]> {
  const paths = (await readdir(folder, { recursive: true })).map((name) => join(folder, name)).sort();
  const suffixes = readers.flatMap((reader) => reader.suffixes ?? '.jsonl');
  const picked = readers.flatMap((reader) => reader.pick?.(paths) ?? []);
  return [...new Set([...picked, ...paths.filter((path) => suffixes.some((suffix) => path.endsWith(suffix)))])];
}

/** Reads what is new in `files`. One that cannot be read is reported and does not stop the others. */
export async function ingestFiles(
  services: Services,
  files: TranscriptFile[],
  { session, onProgress }: { session?: string; onProgress?(bytesRead: number): void } = {},
): Promise<IngestReport> {
  const { archive } = services;
  const readers = await services.loadReaders();
  const report: IngestReport = { files: 0, sessions: 0, events: 0, skipped: NONE_SKIPPED, ignored: [], problems: [] };
  const sessions = new Set<string>();
  let bytesDone = 0;
  for (const file of files) {
    try {
      const reader = file.bytes > 0 ? await readerFor(readers, file.path) : undefined;
      if (reader) {
        const ingested = await archive.ingest(reader, file.path, {
          only: (id) =>
            id.startsWith(session ?? '') &&
            (file.sessions?.some((each) => id === each || id === `${each}@${reader.harness}`) ?? true),
          onProgress: (bytes) => onProgress?.(bytesDone + bytes),
        });
        if (!session) await archive.reread(reader, file.path);
        report.files++;
        report.events += ingested.events;
        report.skipped = addSkipped(report.skipped, ingested.skipped);
        for (const id of ingested.sessions) sessions.add(id);
      } else if (file.bytes > 0 && file.named) {
        const known = readers.map(({ harness }) => harness).join(', ');
        report.problems.push(
          `${file.path} is not a transcript of a supported harness (${known}). Give a session's .jsonl file, in UTF-8.`,
        );
      } else if (file.bytes > 0) report.ignored.push(file.path);
    } catch (error) {
      // Only a fault of this one file, such as its permissions, leaves any point in trying the next.
      if (!(error instanceof Error && 'path' in error && error.path === file.path)) throw error;
      report.problems.push(`${file.path} cannot be read: ${describeError(error)}.`);
    }
    bytesDone += file.bytes;
    onProgress?.(bytesDone);
  }
  if (files.length > 0) await scrubAfter(services, sessions, report.events);
  return { ...report, sessions: sessions.size };
}

/** One transcript can give away what stands in another. Reading as much again as was just stored is in proportion. */
async function scrubAfter(services: Services, sessionIds: Set<string>, events: number): Promise<void> {
  const stored = new Set<string | undefined>();
  for (const id of sessionIds) stored.add((await services.archive.store.session(id))?.worktree);
  await scrubAll(services, ({ worktree }) => ({ hasStored: stored.has(worktree), readable: events }));
}

export async function readerFor(
  readers: readonly TranscriptReader[],
  path: string,
): Promise<TranscriptReader | undefined> {
  for (const reader of readers) if (await reader.recognises(path)) return reader;
  return undefined;
}

/** Brings one session up to date with its transcripts, if it has written any yet and still has them. */
export async function catchUp(
  { archive, loadReaders }: Services,
  { harness, transcript }: Pick<Run, 'harness' | 'transcript'>,
) {
  const reader = (await loadReaders()).find((each) => each.harness === harness);
  if (!reader || !existsSync(transcript)) return;
  let room = REREAD_BYTES;
  for (const path of [transcript, ...(await reader.companions(transcript))].map((each) => realpathSync.native(each))) {
    await archive.ingest(reader, path);
    room -= statSync(path).size;
    if (room >= 0) await archive.reread(reader, path);
  }
}
