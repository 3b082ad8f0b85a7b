import type { IngestReport } from '@carryon/engine';
import { Command } from '@commander-js/extra-typings';
import { backfill, describeIngest } from '../backfill.ts';
import { carryon } from '../carryon.ts';
import { complain, remark, report } from '../output.ts';
import { withReadingBar } from '../progress.ts';

export const ingest = new Command('ingest')
  .description('Read transcripts into the archive')
  .argument('[path...]', 'transcripts, or folders of them (default: all that are found)')
  .option('--session <id>', 'only this session')
  .option('--since <when>', 'only transcripts changed since a date (2026-03-01) or within a span (7d)')
  .option('--watch', 'keep reading as they change, until interrupted')
  .option('--json', 'print JSON')
  .action(async (paths, { watch, json, ...request }) => {
    if (!watch) {
      const result = await backfill({ paths, ...request });
      report(json, result, () => describeIngest(result));
      if (result.problems.length > 0) process.exitCode = 1;
      return;
    }
    const stop = new AbortController();
    let isFirst = true;
    const onRead = (result: IngestReport) => {
      for (const problem of result.problems) complain(problem);
      if (isFirst || result.events > 0) report(json, result, () => describeIngest(result));
      if (!isFirst) return;
      isFirst = false;
      for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop.abort());
      remark('Watching for changes. Press Ctrl-C to stop.');
    };
    await withReadingBar((onProgress) =>
      carryon.data.watch({ paths, ...request, onProgress, onRead, signal: stop.signal }),
    );
  });
