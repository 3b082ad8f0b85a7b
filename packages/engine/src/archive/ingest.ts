import { existsSync, realpathSync, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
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
import { newestFirst } from './newest-first.ts';
import type { ReadAhead } from './read-ahead.ts';

/** An event waits for this much of an outdated session to be read again. A larger one is left to `carryon ingest`. */
const REREAD_BYTES = 16 << 20;
/** Less than this is read in a moment, in whatever order, and would not repay the start of a thread. */
const BACKFILL_BYTES = 16 << 20;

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

/** Changes whenever the file does. */
export const stampOfFile = ({ path, bytes, modifiedAt }: TranscriptFile) => `${bytes} ${modifiedAt} ${path}`;

type Transcript = TranscriptFile & { reader: TranscriptReader; sessionKey?: number };

/** Reads what is new in `files`. One that cannot be read is reported and does not stop the others. */
export async function ingestFiles(
  services: Services,
  files: TranscriptFile[],
  { session, onProgress }: { session?: string; onProgress?(bytesRead: number): void } = {},
): Promise<IngestReport> {
  const { archive } = services;
  const report: IngestReport = { files: 0, sessions: 0, events: 0, skipped: NONE_SKIPPED, ignored: [], problems: [] };
  const sessions = new Set<string>();
  const found = await recognised(await services.loadReaders(), files, report);
  const { transcripts, ahead } = session ? { transcripts: found } : await scheduled(services, found);
  let bytesDone = bytesOf(files) - bytesOf(found);
  try {
    for (const file of transcripts) {
      const { path, reader, sessionKey } = file;
      try {
        const ingested = await archive.ingest(ahead?.serving(reader) ?? reader, path, {
          only: (id) =>
            id.startsWith(session ?? '') &&
            (file.sessions?.some((each) => id === each || id === `${each}@${reader.harness}`) ?? true),
          onProgress: (bytes) => onProgress?.(bytesDone + bytes),
          sessionKey,
          stamp: stampOfFile(file),
        });
        if (!session) await archive.reread(reader, path);
        report.files++;
        report.events += ingested.events;
        report.skipped = addSkipped(report.skipped, ingested.skipped);
        for (const id of ingested.sessions) sessions.add(id);
      } catch (error) {
        report.problems.push(...unreadable(file, error));
      }
      bytesDone += file.bytes;
      onProgress?.(bytesDone);
      // Small files are read without a wait, and the program may have other things to do.
      await setImmediate();
    }
  } finally {
    await ahead?.close();
  }
  onProgress?.(bytesDone);
  if (files.length > 0) await scrubAfter(services, sessions, report.events);
  return { ...report, sessions: sessions.size };
}

const bytesOf = (files: TranscriptFile[]) => files.reduce((sum, { bytes }) => sum + bytes, 0);

/** Only a fault of this one file, such as its permissions, leaves any point in trying the next. Any other is thrown. */
function unreadable({ path, named }: TranscriptFile, error: unknown): string[] {
  if (!(error instanceof Error && 'path' in error && error.path === path)) throw error;
  // Harnesses delete their old transcripts, also while a long ingest runs.
  return named || existsSync(path) ? [`${path} cannot be read: ${describeError(error)}.`] : [];
}

/** Those of `files` that are transcripts. The others go into the report. */
async function recognised(readers: readonly TranscriptReader[], files: TranscriptFile[], report: IngestReport) {
  const transcripts: Transcript[] = [];
  for (const file of files.filter(({ bytes }) => bytes > 0)) {
    try {
      const reader = await readerFor(readers, file.path);
      if (reader) transcripts.push({ ...file, reader });
      else if (file.named) {
        const known = readers.map(({ harness }) => harness).join(', ');
        report.problems.push(
          `${file.path} is not a transcript of a supported harness (${known}). Give a session's .jsonl file, in UTF-8.`,
        );
      } else report.ignored.push(file.path);
    } catch (error) {
      report.problems.push(...unreadable(file, error));
    }
  }
  return transcripts;
}

/** If many have never been read, those follow the others, the newest first, and a second thread reads ahead. */
async function scheduled(
  services: Services,
  all: Transcript[],
): Promise<{ transcripts: Transcript[]; ahead?: ReadAhead }> {
  const { archive, readingThread } = services;
  const unread = new Set<Transcript>();
  for (const file of all) if (await archive.isUnread(file.path, stampOfFile(file))) unread.add(file);
  if (unread.size < 2 || bytesOf([...unread]) < BACKFILL_BYTES) return { transcripts: all };

  const fresh = newestFirst([...unread], await archive.store.statistics({}));
  const ahead =
    readingThread && new (await import('./read-ahead.ts')).ReadAhead(readingThread, await services.loadReaders());
  ahead?.order(fresh);
  return { transcripts: [...all.filter((file) => !unread.has(file)), ...fresh], ahead };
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
