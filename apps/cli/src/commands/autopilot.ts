import type { WaitingRun } from '@carryon/engine';
import { Command, Option } from '@commander-js/extra-typings';
import { parseCount } from '../arguments.ts';
import { agreed } from '../ask.ts';
import { carryon } from '../carryon.ts';
import { handOver } from '../hand-over.ts';
import { report } from '../output.ts';
import { offeringHarnesses } from './install/shared.ts';

const harnessOption = () =>
  offeringHarnesses(new Option('--harness <name>', 'the agent to use (default: the first that has carryon installed)'));

/** Hands the terminal to the harness, which takes up the run that is waiting in `worktree`. */
function launch({ worktree, launch }: WaitingRun, more: string[]): Promise<void> {
  return handOver(launch, more, worktree, `Start it in ${worktree} yourself, and type /carryon:autopilot resume.`);
}

const start = new Command('start')
  .description('Check that this checkout is ready, and start an agent on a spec')
  .argument('<spec>', 'a file that says what to build')
  .argument('[harness-args...]', 'arguments for the agent, after --')
  .option('--loops <number>', 'stop after this many turns', parseCount)
  .option('--worktree', 'make a git worktree and a branch beside this checkout, and run there')
  .option('--no-worktree', 'run here, without asking')
  .addOption(harnessOption())
  .action(async (spec, args, { worktree, ...options }) => {
    const offer = () => agreed('This is your main checkout. Make a worktree for the run?', false);
    await launch(
      await carryon.autopilot.start(spec, { ...options, worktree: worktree ?? (process.stdin.isTTY && offer) }),
      args,
    );
  });

const resume = new Command('resume')
  .description('Start an agent on the unfinished run in this folder')
  .argument('[harness-args...]', 'arguments for the agent, after --')
  .addOption(harnessOption())
  .action(async (args, options) => launch(await carryon.autopilot.resume(options), args));

const status = new Command('status')
  .description('Print the report of the latest run in this folder')
  .option('--json', 'print JSON')
  .action(async ({ json }) => {
    const { text, ...facts } = await carryon.autopilot.status();
    report(json, facts, () => text);
  });

const stop = new Command('stop')
  .description('End the run in this folder, and write its report')
  .option('--json', 'print JSON')
  .action(async ({ json }) => {
    const { text, stopped } = await carryon.autopilot.stop();
    report(json, { stopped }, () => text);
  });

export const autopilot = new Command('autopilot')
  .description('Have the agent work through a spec unattended')
  .addCommand(start)
  .addCommand(resume)
  .addCommand(status)
  .addCommand(stop);
