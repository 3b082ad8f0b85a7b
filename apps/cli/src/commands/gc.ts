import { Command } from '@commander-js/extra-typings';
import { carryon } from '../carryon.ts';
import { count, localTime, report, table } from '../output.ts';
import { listedId } from '../session-ids.ts';
import { keptBy } from './forget.ts';

export const gc = new Command('gc')
  .description('Remove old sessions from the archive, in every project')
  .requiredOption(
    '--older-than <when>',
    'remove those that have been idle for this long (90d), or since before this date (2026-03-01)',
  )
  .option('--dry-run', 'list them, and remove nothing')
  .option('--json', 'print JSON')
  .action(async ({ olderThan, dryRun = false, json }) => {
    const { sessions: old, keptOn } = await carryon.forget.olderThan(olderThan, { dryRun });
    const events = old.reduce((sum, session) => sum + session.events, 0);
    report(json, { dryRun, sessions: old.map(({ id }) => id), events, ...(keptOn.length > 0 && { keptOn }) }, () => {
      const rows = dryRun
        ? old.map(({ id, updatedAt, title = '' }) => [listedId(id), localTime(updatedAt), title])
        : [];
      const total = `${dryRun ? 'Would remove' : 'Removed'} ${count(old.length, 'session')} with ${count(events, 'event')}.`;
      return `${table(rows)}\n${total}${keptBy(keptOn)}`.trim();
    });
  });
