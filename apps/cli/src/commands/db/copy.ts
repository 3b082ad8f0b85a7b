import { Command, Option } from '@commander-js/extra-typings';
import { carryon } from '../../carryon.ts';
import { count, report } from '../../output.ts';
import { progressLines } from '../../progress.ts';

export const copy = new Command('copy')
  .description(
    "Copy your archive between SQLite and your team's server. If interrupted, it goes on from there next time.",
  )
  .addOption(
    new Option('--to <store>', 'where to copy it').choices(['postgres', 'sqlite'] as const).makeOptionMandatory(),
  )
  .option('--json', 'print JSON')
  .addHelpText(
    'after',
    '\nWith CARRYON_DATABASE_URL, every project goes to that server. Without it, the enrolled ones go to theirs.',
  )
  .action(async ({ to, json }) => {
    const total = await carryon.team.copy(to === 'postgres' ? 'server' : 'machine', progressLines('session'));
    const target = to === 'postgres' ? 'the server' : carryon.home.localFile;
    const copied = `${count(total.events, 'new event')} in ${count(total.sessions, 'session')}`;
    report(json, { to, ...total }, () => `Copied ${copied} to ${target}.`);
  });
