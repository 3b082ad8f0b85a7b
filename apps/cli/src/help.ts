import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { EXAMPLES } from './examples.ts';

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

export function addExamples(command: CommandUnknownOpts): void {
  command.addHelpText('after', () => {
    const below = withDescendants(command).slice(1);
    const examples = [...ownExamples(command), ...below.flatMap((each) => ownExamples(each).slice(0, 1))];
    return ['\nExamples:', ...exampleLines(examples)].join('\n  ');
  });
}
