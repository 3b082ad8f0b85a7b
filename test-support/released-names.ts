/** What each release offered to programs and scripts by name, which every later one must offer too. */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { fullName, withDescendants } from '../apps/cli/src/help.ts';
import { buildProgram } from '../apps/cli/src/program.ts';

type List = 'commands' | 'exports';
type Command = ReturnType<typeof buildProgram>;

const PACKAGES = fileURLToPath(new URL('../packages', import.meta.url));
const folderOf = (list: List) => fileURLToPath(new URL(`released-${list}`, import.meta.url));
const EXPORTED = /^export (?:\{ (?:\w+ as )?|(?:abstract )?\w+ )(\w+)/gm;

/** Each version that has such a list, with it. */
export const released = (list: List) =>
  readdirSync(folderOf(list)).map((file) => [
    basename(file, '.json'),
    JSON.parse(readFileSync(join(folderOf(list), file), 'utf8')),
  ]);

/** The names in each entry point's API report, which the linter keeps true to the declarations. */
export function presentExports(): Record<string, string[]> {
  const reports = readdirSync(PACKAGES).flatMap((name) =>
    readdirSync(join(PACKAGES, name, 'api')).map((file) => {
      const report = readFileSync(join(PACKAGES, name, 'api', file), 'utf8');
      return [`${name}/${basename(file, '.md')}`, [...new Set([...report.matchAll(EXPORTED)].map(([, each]) => each))]];
    }),
  );
  return Object.fromEntries(reports);
}

function argumentText(argument: Command['registeredArguments'][number]): string {
  const name = argument.name() + (argument.variadic ? '...' : '');
  return [argument.required ? `<${name}>` : `[${name}]`, argument.argChoices?.join('|')].filter(Boolean).join(' ');
}

const optionText = ({ flags, mandatory, argChoices }: Command['options'][number]) =>
  [flags, mandatory && '!', argChoices && `= ${argChoices.join('|')}`].filter(Boolean).join(' ');

function presentCommands() {
  const commands = withDescendants(buildProgram()).map((command) => [
    fullName(command),
    { arguments: command.registeredArguments.map(argumentText), options: command.options.map(optionText) },
  ]);
  return Object.fromEntries(commands);
}

export function saveNames(version: string): void {
  const save = (list: List, names: object) =>
    writeFileSync(join(folderOf(list), `${version}.json`), `${JSON.stringify(names, null, 2)}\n`);
  save('commands', presentCommands());
  save('exports', presentExports());
}
