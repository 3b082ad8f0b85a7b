import { digestLines } from '@carryon/engine/internal';
import { digest as digestOf } from '@carryon/memory';
import { Command } from '@commander-js/extra-typings';
import { parseCount } from '../arguments.ts';
import { joined, reportHistory } from '../history-output.ts';
import { withHistory } from '../services.ts';

export const digest = new Command('digest')
  .description("Sum up this project for a newcomer: recent sessions' goals, decisions and key files")
  .option('--limit <n>', 'this many sessions', parseCount, 8)
  .option('--json', 'print JSON')
  .action(({ limit, json }) =>
    withHistory(false, async (services) => {
      const found = await digestOf(services.archive, await services.places.of(process.cwd()), limit);
      await reportHistory(
        services,
        json,
        found,
        joined(digestLines(found), 'No session of this project is on record.'),
      );
    }),
  );
