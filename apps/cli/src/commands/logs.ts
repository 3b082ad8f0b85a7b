import { Command } from '@commander-js/extra-typings';
import { parseCount } from '../arguments.ts';
import { carryon } from '../carryon.ts';
import { localTime, report } from '../output.ts';

export const logs = new Command('logs')
  .description("Show the engine's log: sessions' starts and ends, refusals, and all that went wrong")
  .option('--errors', 'only what went wrong')
  .option('--since <when>', 'only after a date (2026-03-01) or within a span (12h)')
  .option('--limit <n>', 'the most entries, the latest being kept', parseCount, 50)
  .option('--json', 'print JSON')
  .action(async ({ json, ...filter }) => {
    const entries = await carryon.log(filter);
    const lines = entries.map(
      ({ at, level, source, pid, text }) => `${localTime(at)}  ${level.padEnd(5)}  ${source} [${pid}]  ${text}`,
    );
    report(json, { entries }, () => lines.join('\n') || 'Nothing of that kind has been logged.');
  });
