import { Command } from '@commander-js/extra-typings';
import { carryon } from '../carryon.ts';
import { count, report } from '../output.ts';
import { progressLines } from '../progress.ts';

export const reindex = new Command('reindex')
  .description('Add what is new in the archive to search by meaning. If interrupted, it goes on from there next time.')
  .option('--json', 'print JSON')
  .action(async ({ json }) => {
    const made = await carryon.data.reindex(progressLines('event', { isSlow: true }));
    report(json, made, () => `Made ${count(made.vectors, 'vector')} with ${made.model}.`);
  });
