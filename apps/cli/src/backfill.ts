import type { IngestReport, IngestRequest } from '@carryon/engine';
import { carryon } from './carryon.ts';
import { complain, count } from './output.ts';
import { withReadingBar } from './progress.ts';

/** Ingests with a progress bar, and reports each problem as it would any error. */
export async function backfill(request: IngestRequest = {}): Promise<IngestReport> {
  const report = await withReadingBar((onProgress) => carryon.data.ingest({ ...request, onProgress }));
  for (const problem of report.problems) complain(problem);
  return report;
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
