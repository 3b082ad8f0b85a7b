/** Writes docs/cli.md from the commands' own help. */
import { exampleLines, fullName, ownExamples, withDescendants } from '../apps/cli/src/help.ts';
import { buildProgram } from '../apps/cli/src/program.ts';
import { emit } from './generated.ts';
import { code, page, table } from './markdown.ts';

type Command = ReturnType<typeof buildProgram>;

const INTRODUCTION = `# The CLI

<!-- Made by \`npm run generate\`, from the commands and apps/cli/src/examples.ts. -->

\`carryon COMMAND --help\` prints the same. Data goes to standard output, and progress and errors to standard error. The
exit status is 0 for success, 1 for a failure or findings, and 2 for wrong usage. A session or an event may be named by
the start of its id. Two more commands are for adapters: [\`serve\`](protocol.md), and \`hook claude\`, which answers
one of Claude Code's command hooks.`;

const sentence = (text: string) => (text.endsWith('.') ? text : `${text}.`);

function entry(command: Command): (string | false)[] {
  const help = command.createHelp();
  const examples = ownExamples(command);
  if (examples.length === 0) return [];
  const shown = command.options.filter(({ hidden }) => !hidden);
  const explained = shown.filter(({ description }) => description !== 'print JSON');
  const rows = [
    ...help.visibleArguments(command).map((each) => [code(each.name()), help.argumentDescription(each)]),
    ...explained.map((each) => [code(each.flags), help.optionDescription(each)]),
  ];
  const operands = command.registeredArguments.map((each) => {
    const name = each.name() + (each.variadic ? '...' : '');
    return each.required ? `<${name}>` : `[${name}]`;
  });
  const usage = [fullName(command), ...operands, ...(explained.length < shown.length ? ['[--json]'] : [])];
  return [
    `### ${fullName(command)}`,
    `${code(usage.join(' '))}: ${sentence(command.description())}`,
    rows.length > 0 && table(['Argument', 'Meaning'], rows),
    ['```sh', ...exampleLines(examples), '```'].join('\n'),
  ];
}

const program = buildProgram();
const commands = withDescendants(program).filter(({ parent }) => parent === program);
const groups = [...new Set(commands.map((command) => command.helpGroup()))].map((heading) => ({
  title: heading.replace(/:$/, ''),
  members: commands.filter((command) => command.helpGroup() === heading),
}));
const link = (command: Command) => {
  const first = withDescendants(command).find((each) => ownExamples(each).length > 0) ?? command;
  return `[${command.name()}](#${fullName(first).replaceAll(' ', '-')})`;
};

emit(
  'docs/cli.md',
  page([
    INTRODUCTION,
    table(
      ['For', 'Commands'],
      groups.map(({ title, members }) => [title, members.map(link).join(', ')]),
    ),
    ...groups.flatMap(({ title, members }) => [`## ${title}`, ...members.flatMap(withDescendants).flatMap(entry)]),
  ]),
);
