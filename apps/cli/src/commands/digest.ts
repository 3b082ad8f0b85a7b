import { digestLines } from '@carryon/engine/internal';
import { digest as digestOf } from '@carryon/memory';
import { parseCount } from '../arguments.ts';
import { joined, reportHistory } from '../history-output.ts';
import { lookingBack, widerLook, withSelection } from '../look-back.ts';

export const digest = lookingBack('digest')
  .description('Sum up recent sessions: what was asked, what came of it and what is still open')
  .option('--limit <n>', 'at most this many sessions (default: 8, or all with --since)', parseCount)
  .option('--json', 'print JSON')
  .action(({ limit, json, ...filters }) =>
    withSelection(filters, async (services, selection, place) => {
      const most = limit ?? (selection.since && Number.POSITIVE_INFINITY);
      const found = await digestOf(services.archive, place, most, selection);
      const lines = digestLines(found, { withProject: !selection.project });
      await reportHistory(services, json, found, joined(lines, `No session is on record. ${widerLook(filters)}`));
    }),
  );
