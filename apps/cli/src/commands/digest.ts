import { parseCount } from '../arguments.ts';
import { carryon } from '../carryon.ts';
import { reportLines } from '../history-output.ts';
import { lookingBack, widerLook } from '../look-back.ts';

export const digest = lookingBack('digest')
  .description('Sum up recent sessions: what was asked, what came of it and what is still open')
  .option('--limit <n>', 'show at most this many sessions (default: 8, or all with --since)', parseCount)
  .option('--json', 'print JSON')
  .action(async ({ json, ...filters }) =>
    reportLines(json, await carryon.history.digest(filters), `No session is on record. ${widerLook(filters)}`),
  );
