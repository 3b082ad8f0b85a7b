import { CarryonError, describeError } from '@carryon/core';
import { Command, CommanderError, type CommandUnknownOpts } from '@commander-js/extra-typings';
import manifest from '../package.json' with { type: 'json' };
import { carryon } from './carryon.ts';
import { explained } from './faults.ts';
import { spellOutHelp } from './guesses.ts';
import { addExamples, fullName, withDescendants } from './help.ts';
import { remark } from './output.ts';

/** With carryon turned off, these still tell the user so, and let them leave. */
const ALWAYS_ON = ['status', 'statusline', 'doctor', 'logs', 'uninstall', 'completion', 'complete'];

/** `groups` are commands by the headings under which help lists them. */
export function programOf(groups: Record<string, CommandUnknownOpts[]>): CommandUnknownOpts {
  const program = new Command('carryon')
    .description(manifest.description)
    .version(manifest.version, '-V, --version', 'print the version')
    .enablePositionalOptions();
  for (const [heading, commands] of Object.entries(groups)) {
    for (const command of commands) program.addCommand(command.helpGroup(heading));
  }
  program.commandsGroup('Help:').helpCommand('help [command]', "Show a command's options and examples");

  for (const command of withDescendants(program)) {
    command.helpOption('-h, --help', 'show this help');
    command.exitOverride().showHelpAfterError(`Run \`${fullName(command)} --help\` for usage and examples.`);
    if (command !== program) addExamples(command);
  }
  return program.hook('preSubcommand', (_, command) => {
    if (carryon.isDisabled && !ALWAYS_ON.includes(command.name())) {
      throw new CarryonError('disabled', 'CARRYON_DISABLE=1 has turned carryon off.', 'Unset it to run this command.');
    }
  });
}

export async function runProgram(program: CommandUnknownOpts): Promise<void> {
  // The reader of a pipe, such as `head`, has had all that it wants.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));
  const args = spellOutHelp(program, process.argv.slice(2));
  await program.parseAsync(args, { from: 'user' }).finally(carryon.close).catch(fail);
}

/** The one place where an error becomes an exit status: 1 for a failure, 2 for wrong usage. */
export function fail(thrown: unknown): void {
  const error = explained(thrown);
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    return;
  }
  const isExpected = CarryonError.is(error) || !(error instanceof Error) || 'code' in error;
  remark(`carryon: ${isExpected ? describeError(error) : `This is a bug, please report it.\n${error.stack}`}`);
  process.exitCode = CarryonError.is(error) && error.code === 'usage' ? 2 : 1;
}
