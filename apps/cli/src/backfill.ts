import { type IngestReport, ingestFiles, type Services, type TranscriptFile } from '@carryon/engine';
import { SingleBar } from 'cli-progress';
import { count, remark } from './output.ts';

/** Ingests with a progress bar, which shows only on a terminal, and reports each problem as it would any error. */
export async function backfill(services: Services, files: TranscriptFile[], session?: string): Promise<IngestReport> {
  const format = 'Reading transcripts {bar} {percentage}%';
  const bar = new SingleBar({
    format,
    stream: process.stderr,
    clearOnComplete: true,
    linewrap: true,
    barCompleteChar: '█',
    barIncompleteChar: '░',
  });
  bar.start(
    files.reduce((sum, { bytes }) => sum + bytes, 1),
    0,
  );
  try {
    return await ingestFiles(services, files, { session, onProgress: (bytes) => bar.update(bytes) });
  } finally {
    bar.stop();
  }
}

export function reportProblems({ problems }: IngestReport): void {
  for (const problem of problems) remark(`carryon: ${problem}`);
}

export function describeIngest({ files, sessions, events, skipped, ignored }: IngestReport): string {
  const added = events > 0 ? `${count(events, 'new event')} in ${count(sessions, 'session')}` : 'nothing new';
  return [
    `Read ${count(files, 'transcript')}: ${added}.`,
    skipped.damaged > 0 && `Skipped ${count(skipped.damaged, 'damaged line')}.`,
    skipped.unknown > 0 && `Skipped ${count(skipped.unknown, 'line')} of an unknown type.`,
    skipped.unfinished > 0 && `Left ${count(skipped.unfinished, 'half-written line')} for next time.`,
    ignored.length > 0 && `Passed over ${count(ignored.length, 'other file')}, such as ${ignored[0]}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
