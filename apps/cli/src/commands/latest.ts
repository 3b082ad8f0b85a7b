import { byteLength, fold, renderBaton } from '@carryon/core';
import { findTranscripts, previewBaton } from '@carryon/engine/internal';
import { workedSessions } from '@carryon/memory/internal';
import { Command } from '@commander-js/extra-typings';
import { backfill, describeIngest, reportProblems } from '../backfill.ts';
import { remark, report } from '../output.ts';
import { SAMPLE_EVENTS } from '../sample.ts';
import { withServices } from '../services.ts';

export const latest = new Command('latest')
  .description('Read your past sessions and print the latest baton, or a sample if there are none')
  .option('--json', 'print JSON')
  .action(({ json }) =>
    withServices(async (services) => {
      const ingested = await backfill(services, await findTranscripts(services.readers, []));
      reportProblems(ingested);
      const recent = await workedSessions(services.archive.store, { limit: 100 });
      const session = recent.find(({ headless }) => !headless) ?? recent[0];
      const text = session
        ? await previewBaton(services, session)
        : renderBaton({ state: fold(SAMPLE_EVENTS), cwd: '/home/dev/shop' });
      remark(
        session
          ? `${describeIngest(ingested)} This is what a successor of your latest session would be told:\n`
          : 'No past sessions were found. This is the baton of a sample session:\n',
      );
      report(json, { sessionId: session?.id ?? null, bytes: byteLength(text), text }, () => text);
      remark('\nTo have this delivered after every compaction and crash, run: carryon install');
    }),
  );
