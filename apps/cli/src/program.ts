import { CarryonError, describeError } from '@carryon/core';
import { isDisabled } from '@carryon/engine/internal';
import { Command, CommanderError, type CommandUnknownOpts } from '@commander-js/extra-typings';
import manifest from '../package.json' with { type: 'json' };
import { autonote } from './commands/autonote.ts';
import { autopilot } from './commands/autopilot.ts';
import { backup, restore } from './commands/backup.ts';
import { complete, completion } from './commands/completion.ts';
import { config } from './commands/config.ts';
import { db } from './commands/db/index.ts';
import { distill } from './commands/distill.ts';
import { doctor } from './commands/doctor/index.ts';
import { forget } from './commands/forget.ts';
import { gc } from './commands/gc.ts';
import { guard } from './commands/guard.ts';
import { handoff } from './commands/handoff.ts';
import { health } from './commands/health.ts';
import { ingest } from './commands/ingest.ts';
import { install } from './commands/install/install.ts';
import { uninstall } from './commands/install/uninstall.ts';
import { latest } from './commands/latest.ts';
import { ledger } from './commands/ledger.ts';
import { logs } from './commands/logs.ts';
import { mcp } from './commands/mcp.ts';
import { note } from './commands/note/index.ts';
import { plan } from './commands/plan/index.ts';
import { reindex } from './commands/reindex.ts';
import { replay } from './commands/replay.ts';
import { search } from './commands/search.ts';
import { sessions } from './commands/sessions.ts';
import { shield } from './commands/shield/index.ts';
import { show } from './commands/show.ts';
import { stats } from './commands/stats.ts';
import { status } from './commands/status.ts';
import { statusline } from './commands/statusline.ts';
import { team } from './commands/team/index.ts';
import { digest, timeline } from './commands/timeline.ts';
import { exportCommand, importCommand } from './commands/transfer.ts';
import { ui } from './commands/ui.ts';
import { addExamples, fullName, withDescendants } from './help.ts';
import { remark } from './output.ts';

/** By the headings under which help lists them. */
const COMMANDS = {
  'Setting up:': [install, uninstall, status, doctor, logs, config, statusline, completion],
  'Carrying work on:': [latest, handoff, replay, health],
  'Looking back:': [search, show, sessions, timeline, digest, stats, ui, mcp],
  'Knowledge:': [note, plan, autonote, distill, ledger],
  'Secrets and unattended work:': [shield, autopilot, guard],
  'Your data:': [ingest, importCommand, exportCommand, backup, restore, forget, gc, reindex],
  'Teams:': [team, db],
};
/** With carryon turned off, these still tell the user so, and let them leave. */
const ALWAYS_ON = ['status', 'statusline', 'doctor', 'logs', 'uninstall', 'completion', 'complete'];

export function buildProgram(): CommandUnknownOpts {
  const program = new Command('carryon')
    .description(manifest.description)
    .version(manifest.version)
    .enablePositionalOptions()
    .addHelpText('after', '\nStart with `carryon install`. `carryon COMMAND --help` has options and examples.');
  for (const [heading, commands] of Object.entries(COMMANDS)) {
    for (const command of commands) program.addCommand(command.helpGroup(heading));
  }
  program.commandsGroup('Help:').helpCommand('help [command]', "Show a command's options and examples");
  program.addCommand(complete, { hidden: true });

  for (const command of withDescendants(program)) {
    command.exitOverride().showHelpAfterError(`Run \`${fullName(command)} --help\` for usage and examples.`);
    if (command !== program) addExamples(command);
  }
  return program.hook('preSubcommand', (_, command) => {
    if (isDisabled(process.env) && !ALWAYS_ON.includes(command.name())) {
      throw new CarryonError('disabled', 'CARRYON_DISABLE=1 has turned carryon off.', 'Unset it to run this command.');
    }
  });
}

/** The one place where an error becomes an exit status: 1 for a failure, 2 for wrong usage. */
export async function runProgram(): Promise<void> {
  // The reader of a pipe, such as `head`, has had all that it wants.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));
  try {
    await buildProgram().parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : 2;
      return;
    }
    const isExpected = CarryonError.is(error) || !(error instanceof Error) || 'code' in error;
    remark(`carryon: ${isExpected ? describeError(error) : `This is a bug, please report it.\n${error.stack}`}`);
    process.exitCode = CarryonError.is(error) && error.code === 'usage' ? 2 : 1;
  }
}
