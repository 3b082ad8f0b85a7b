/** What `carryon --help` prints. */
import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { helpColumns, PRINTERS } from './help.ts';
import { table, wrapped } from './output.ts';

const DAILY: [usage: string, purpose: string][] = [
  ['install', 'Set carryon up in your agents, and read their past sessions'],
  ['status', 'See what is installed, saved and carried over'],
  ['resume', 'Go on with the last session, in the same agent or another'],
  ['handoff', 'Save where the work stands, with notes for the next session'],
  ['search WORDS', 'Find anything in past sessions, notes and plans'],
  ['fixes ERROR', 'See what got past an error before'],
  ['why FILE:LINE', 'See which session wrote a line, and why'],
  ['sessions', "List this project's sessions"],
  ['ui', 'Read your sessions in a browser'],
  ['doctor', 'Check that everything works, and learn how to repair it'],
];

const MORE = [
  ['carryon', 'See where things stand here, and what to do next'],
  ['carryon COMMAND --help', "See a command's options and examples"],
  ['carryon --help-all', 'List every command with what it does'],
  ['carryon --version', 'Print the version'],
];

export function frontPage(program: CommandUnknownOpts): string {
  const columns = helpColumns();
  const section = (heading: string, rows: string[][]) => [
    '',
    ...wrapped(heading, columns),
    table(
      rows.map(([label, text = '']) => [`  ${label}`, text]),
      { columns },
    ),
  ];
  const named = new Set([...DAILY, ...PRINTERS].map(([usage]) => usage.split(' ')[0]));
  const groups = new Map<string, string[]>();
  for (const command of program.createHelp().visibleCommands(program)) {
    const heading = command.helpGroup().replace(/:$/, '');
    if (program.commands.includes(command) && !named.has(command.name()))
      groups.set(heading, [...(groups.get(heading) ?? []), command.name()]);
  }
  return `${[
    'Usage: carryon [command] [options]',
    '',
    // Installed plugins know this program by these words, on one line of piped output.
    ...wrapped(`${program.description()}.`, columns),
    ...section('Every day:', DAILY),
    ...section('To read what was saved (a baton is what a new session is told of an old one):', PRINTERS),
    ...section(
      'Other commands:',
      [...groups].map(([heading, names]) => [heading, names.join(', ')]),
    ),
    ...section('Help:', MORE),
  ].join('\n')}\n`;
}
