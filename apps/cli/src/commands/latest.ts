import { byteLength, fold, renderBaton } from '@carryon/core';
import { Command } from '@commander-js/extra-typings';
import { backfill, describeIngest } from '../backfill.ts';
import { carryon } from '../carryon.ts';
import { remark, report } from '../output.ts';
import { SAMPLE_EVENTS } from '../sample.ts';

export const latest = new Command('latest')
  .description('Read your past sessions and print the latest baton, or a sample if there are none')
  .option('--json', 'print JSON')
  .action(async ({ json }) => {
    const ingested = await backfill();
    const found = await carryon.handoffs.latest();
    const text = found?.text ?? renderBaton({ state: fold(SAMPLE_EVENTS), cwd: '/home/dev/shop' });
    remark(
      found
        ? `${describeIngest(ingested)} This is what a successor of your latest session would be told:\n`
        : 'No past sessions were found. This is the baton of a sample session:\n',
    );
    report(json, { sessionId: found?.sessionId ?? null, bytes: byteLength(text), text }, () => text);
    remark('\nTo have this delivered after every compaction and crash, run: carryon install');
  });
