import type { Session } from '@carryon/core';
import { isLive } from '@carryon/engine/internal';
import { readWhen } from '@carryon/memory/internal';
import { Command } from '@commander-js/extra-typings';
import { count, localTime, report, table } from '../output.ts';
import { keptBy } from '../servers.ts';
import { withSending } from '../services.ts';

export const gc = new Command('gc')
  .description('Remove old sessions from the archive, in every project')
  .requiredOption('--older-than <when>', 'those last active before a span ago (90d) or a date (2026-03-01)')
  .option('--dry-run', 'list them, and remove nothing')
  .option('--json', 'print JSON')
  .action(({ olderThan, dryRun = false, json }) =>
    withSending(async ({ archive, team }) => {
      const { from: oldest } = await readWhen(olderThan, new Date());
      const old: Session[] = [];
      for (const session of await archive.store.sessions()) {
        if (new Date(session.updatedAt) >= oldest) continue;
        const run = await archive.store.run(session.id);
        if (!run || !isLive(run)) old.push(session);
      }
      const keptOn = await team.leftWith(old);
      if (!dryRun) await archive.expire(old);
      const events = old.reduce((sum, session) => sum + session.events, 0);
      report(json, { dryRun, sessions: old.map(({ id }) => id), events, ...(keptOn.length > 0 && { keptOn }) }, () => {
        const rows = dryRun ? old.map(({ id, updatedAt, title = '' }) => [id, localTime(updatedAt), title]) : [];
        const total = `${dryRun ? 'Would remove' : 'Removed'} ${count(old.length, 'session')} with ${count(events, 'event')}.`;
        return `${table(rows)}\n${total}${keptBy(keptOn)}`.trim();
      });
    }),
  );
