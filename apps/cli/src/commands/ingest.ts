import type { IngestReport } from '@carryon/engine';
import { Command, Option } from '@commander-js/extra-typings';
import { parseCount } from '../arguments.ts';
import { backfill, describeIngest } from '../backfill.ts';
import { carryon } from '../carryon.ts';
import { complain, remark, report } from '../output.ts';
import { withReadingBar } from '../progress.ts';

export const ingest = new Command('ingest')
  .description("Read your agents' transcripts into the archive")
  .argument('[path...]', 'transcripts, or folders of them (default: all that are found)')
  .option('--session <id>', 'read only this session')
  .option('--since <when>', 'read only transcripts that changed since a date (2026-03-01) or within a time (7d)')
  .option('--watch', 'keep reading as they change, until interrupted')
  .addOption(
    new Option('--interval <seconds>', 'keep reading, and look for changes this often (default: 2)')
      .argParser(parseCount)
      .implies({ watch: true }),
  )
  .option('--json', 'print JSON')
  .action(async (paths, { watch, interval, json, ...request }) => {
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
      carryon.data.watch({
        paths,
        ...request,
        onProgress,
        onRead,
        intervalMs: interval && Math.min(interval, 86_400) * 1000,
        signal: stop.signal,
      }),
    );
  });
