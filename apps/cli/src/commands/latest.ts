import { byteLength, fold, renderBaton } from '@carryon/core';
import { Command } from '@commander-js/extra-typings';
import { backfill, describeIngest } from '../backfill.ts';
import { carryon } from '../carryon.ts';
import { remark, report } from '../output.ts';
import { SAMPLE_EVENTS } from '../sample.ts';
import { agentsWithCarryon } from './summary/next-steps.ts';

export const latest = new Command('latest')
  .description(
    'Try carryon out: read your past sessions, and print the baton of the newest in any project, or a sample',
  )
  .option('--json', 'print JSON')
  .action(async ({ json }) => {
    const ingested = await backfill();
    const found = await carryon.handoffs.latest();
    const text = found?.text ?? renderBaton({ state: fold(SAMPLE_EVENTS), cwd: '/home/dev/shop' });
    remark(
      found
        ? `${describeIngest(ingested)} This is the baton of your latest session, which is what the next one would be told:\n`
        : 'No past sessions were found. This is the baton of a sample session, which is what the next one would be told:\n',
    );
    report(json, { sessionId: found?.sessionId ?? null, bytes: byteLength(text), text }, () => text);
    if (agentsWithCarryon(await carryon.summary()).length === 0)
      remark('\nTo have this delivered after every compaction and crash, run: carryon install');
  });
