import { Command } from '@commander-js/extra-typings';
import { parseCount } from '../arguments.ts';
import { carryon } from '../carryon.ts';
import { localTime, report } from '../output.ts';

export const logs = new Command('logs')
  .description("Show carryon's log: when sessions started and ended, what was refused, and what went wrong")
  .option('--errors', 'show only what went wrong')
  .option('--since <when>', 'show only what happened since a date (2026-03-01) or within a time (12h)')
  .option('--limit <n>', 'show at most this many of the latest lines', parseCount, 50)
  .option('--json', 'print JSON')
  .action(async ({ json, ...filter }) => {
    const entries = await carryon.log(filter);
    const lines = entries.map(
      ({ at, level, source, pid, text }) => `${localTime(at)}  ${level.padEnd(5)}  ${source} [${pid}]  ${text}`,
    );
    report(json, { entries }, () => lines.join('\n') || 'Nothing of that kind has been logged.');
  });
