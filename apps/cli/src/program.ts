import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { autonote } from './commands/autonote.ts';
import { autopilot } from './commands/autopilot.ts';
import { backup, restore } from './commands/backup.ts';
import { complete, completion } from './commands/completion.ts';
import { config } from './commands/config.ts';
import { db } from './commands/db/index.ts';
import { digest } from './commands/digest.ts';
import { distill } from './commands/distill.ts';
import { doctor } from './commands/doctor/index.ts';
import { exportCommand } from './commands/export.ts';
import { fixes } from './commands/fixes.ts';
import { forget } from './commands/forget.ts';
import { gc } from './commands/gc.ts';
import { guard } from './commands/guard.ts';
import { handoff } from './commands/handoff/index.ts';
import { health } from './commands/health.ts';
import { how } from './commands/how.ts';
import { importCommand } from './commands/import/index.ts';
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
import { reject } from './commands/reject.ts';
import { replay } from './commands/replay.ts';
import { resume } from './commands/resume.ts';
import { run } from './commands/run.ts';
import { search } from './commands/search.ts';
import { semantic } from './commands/semantic.ts';
import { sessions } from './commands/sessions.ts';
import { shield } from './commands/shield/index.ts';
import { show } from './commands/show.ts';
import { stats } from './commands/stats.ts';
import { status } from './commands/status.ts';
import { statusline } from './commands/statusline.ts';
import { team } from './commands/team/index.ts';
import { timeline } from './commands/timeline.ts';
import { ui } from './commands/ui.ts';
import { why } from './commands/why.ts';
import { frontPage } from './front-page.ts';
import { withBetterGuess } from './guesses.ts';
import { programOf } from './run-program.ts';

/** By the headings under which help lists them. */
const COMMANDS = {
  'Setting up:': [install, uninstall, status, doctor, logs, config, semantic, statusline, completion],
  'Carrying work on:': [latest, handoff, replay, resume],
  'Looking back:': [search, show, why, fixes, how, sessions, timeline, digest, reject, health, stats, ui, mcp],
  'Notes and plans:': [note, plan, autonote, distill, ledger],
  'Secrets:': [shield, run],
  'Unattended work:': [autopilot, guard],
  'Your data:': [ingest, importCommand, exportCommand, backup, restore, forget, gc, reindex],
  'Teams:': [team, db],
};

export function buildProgram(): CommandUnknownOpts {
  const program = programOf(COMMANDS).addCommand(complete, { hidden: true });
  return program
    .configureHelp({ formatHelp: frontPage })
    .configureOutput({ outputError: (error, write) => write(withBetterGuess(program, error)) })
    .option('--help-all', 'list every command with what it does')
    .on('option:help-all', () => program.configureHelp({ subcommandTerm: (command) => command.name() }).help());
}
