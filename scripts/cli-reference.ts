/** Writes docs/cli.md from the commands' own help. */
import { exampleLines, fullName, ownExamples, PRINTERS, withDescendants } from '../apps/cli/src/help.ts';
import { buildProgram } from '../apps/cli/src/program.ts';
import { termsIn } from '../apps/cli/src/terms.ts';
import { emit } from './generated.ts';
import { code, page, table } from './markdown.ts';

type Command = ReturnType<typeof buildProgram>;

const INTRODUCTION = `# The CLI

<!-- Made by \`npm run generate\`, from the commands and apps/cli/src/examples.ts. -->

\`carryon\` alone shows where things stand in the present folder, and what to do next. It changes nothing, and takes
\`--json\`. \`carryon --help\` lists the commands of daily use first, \`carryon --help-all\` lists every command with what it
does, and \`carryon COMMAND --help\` prints what this page says of one.

Data goes to standard output, and progress and errors to standard error. The exit status is 0 for success, 1 for a failure
or findings, and 2 for wrong usage. A session or an event may be named by the start of its id. Tables fit the terminal, and
are never cut when piped. An argument called \`harness\` is the name of an agent, such as \`claude\`. Two more commands are
for adapters: [\`serve\`](protocol.md), and \`hook HARNESS\`, which answers one of an agent's command hooks.`;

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

const entries = groups.flatMap(({ title, members }) => [
  `## ${title}`,
  ...members.flatMap(withDescendants).flatMap(entry),
]);

emit(
  'docs/cli.md',
  page([
    INTRODUCTION,
    table(
      ['For', 'Commands'],
      groups.map(({ title, members }) => [title, members.map(link).join(', ')]),
    ),
    table(['Word', 'Meaning'], termsIn(entries.join(' '))),
    'Four commands print what was saved:',
    table(
      ['Command', 'When to use it'],
      PRINTERS.map(([usage, when]) => [code(usage), when]),
    ),
    ...entries,
  ]),
);
