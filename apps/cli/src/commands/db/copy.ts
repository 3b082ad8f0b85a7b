import { findHome, scrubAll } from '@carryon/engine/internal';
import { type Copied, fetchSessions } from '@carryon/memory/internal/team';
import { Command, Option } from '@commander-js/extra-typings';
import { usageError } from '../../arguments.ts';
import { count, report } from '../../output.ts';
import { progress } from '../../servers.ts';
import { withServices } from '../../services.ts';

export const copy = new Command('copy')
  .description(
    "Copy your archive between SQLite and your team's server; if interrupted, it goes on from there next time",
  )
  .addOption(new Option('--to <store>').choices(['postgres', 'sqlite'] as const).makeOptionMandatory())
  .option('--json', 'print JSON')
  .addHelpText(
    'after',
    '\nWith CARRYON_DATABASE_URL, every project goes to that server. Without it, the enrolled ones go to theirs.',
  )
  .action(async ({ to, json }) => {
    const url = process.env.CARRYON_DATABASE_URL || undefined;
    // What is still in that server's spool belongs in the copy.
    if (url && to === 'sqlite') await withServices(async ({ team }) => team.linkTo(url).drain());
    const storeFile = findHome(process.env).localFile;
    await withServices(
      async (services) => {
        const links = services.team.links();
        if (links.length === 0)
          throw usageError(
            'No server is named.',
            "Set CARRYON_DATABASE_URL to a member's login, or run `carryon team join`.",
          );
        if (to === 'postgres') await scrubAll(services);
        const total: Copied = { sessions: 0, events: 0 };
        for (const link of links) {
          const onProgress = progress();
          const { sessions, events } =
            to === 'postgres'
              ? await link.drain({ everything: true, onProgress })
              : await fetchSessions(link.route, await link.server(), { onProgress });
          total.sessions += sessions;
          total.events += events;
        }
        const target = to === 'postgres' ? 'the server' : storeFile;
        report(
          json,
          { to, ...total },
          () => `Copied ${count(total.events, 'new event')} in ${count(total.sessions, 'session')} to ${target}.`,
        );
      },
      { storeFile, url },
    );
  });
