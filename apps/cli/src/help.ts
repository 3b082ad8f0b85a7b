import { type CommandUnknownOpts, Help } from '@commander-js/extra-typings';
import { EXAMPLES } from './examples.ts';
import { termsIn } from './terms.ts';

export interface Example {
  line: string;
  comment?: string;
}

/** Its name and its parents', from `carryon` on. */
export function fullName(command: CommandUnknownOpts): string {
  return command.parent ? `${fullName(command.parent)} ${command.name()}` : command.name();
}

/** A command and all below it that help lists, each before its own. */
export function withDescendants(command: CommandUnknownOpts): CommandUnknownOpts[] {
  const listed = command.createHelp().visibleCommands(command);
  return [command, ...command.commands.filter((each) => listed.includes(each)).flatMap(withDescendants)];
}

export function ownExamples(command: CommandUnknownOpts): Example[] {
  const name = fullName(command);
  return (EXAMPLES[name.replace('carryon ', '')] ?? []).map((example) => {
    const [words, comment] = example.split(' # ');
    return { line: `${name} ${words}`.trim(), comment };
  });
}

/** With their comments in one column. */
export function exampleLines(examples: Example[]): string[] {
  const width = Math.max(...examples.map(({ line, comment }) => (comment ? line.length : 0)));
  return examples.map(({ line, comment }) => (comment ? `${line.padEnd(width)}  # ${comment}` : line));
}

/** A terminal's width, and for a pipe the one that the parser also goes by. */
export const helpColumns = () => process.stdout.columns || 80;

/** The commands that are easily mistaken for one another, and when to use each. */
export const PRINTERS: [usage: string, when: string][] = [
  ['show ID', 'Read one search result, note or session in full'],
  ['replay', 'Get the baton of the last session here, to go on with its work'],
  ['handoff show', 'Read the whole handoff that a baton is cut from'],
  ['latest', 'Try carryon out: see the baton of your newest session anywhere'],
];

const isPrinter = (command: CommandUnknownOpts) =>
  PRINTERS.some(([usage]) => fullName(command) === `carryon ${usage.replace(' ID', '')}`);

/** Ends a command's help with its examples, the commands that are like it, and the words that it uses. */
export function addExamples(command: CommandUnknownOpts): void {
  command.addHelpText('after', () => {
    const below = withDescendants(command).slice(1);
    const examples = [...ownExamples(command), ...below.flatMap((each) => ownExamples(each).slice(0, 1))];
    const alike = isPrinter(command) ? PRINTERS : [];
    const described = [...command.options, ...command.registeredArguments].map(({ description }) => description);
    const said = [command, ...command.commands].map((each) => each.description());
    return [
      ['\nExamples:', ...exampleLines(examples)].join('\n  '),
      ...definitions('Which to use:', alike),
      ...definitions('Words:', termsIn([...said, ...described, ...alike.map(([, when]) => when)].join(' '))),
    ].join('\n');
  });
}

function definitions(heading: string, rows: [string, string][]): string[] {
  const width = Math.max(...rows.map(([term]) => term.length));
  const help = Object.assign(new Help(), { helpWidth: helpColumns() });
  return rows.length > 0 ? ['', heading, ...rows.map(([term, text]) => help.formatItem(term, width, text, help))] : [];
}
