import type { WaitingRun } from '@carryon/engine';
import { Command, Option } from '@commander-js/extra-typings';
import { parseCount } from '../arguments.ts';
import { agreed } from '../ask.ts';
import { carryon } from '../carryon.ts';
import { handOver } from '../hand-over.ts';
import { report } from '../output.ts';
import { offeringHarnesses } from './install/shared.ts';

const harnessOption = () =>
  offeringHarnesses(new Option('--harness <name>', 'which one (default: the first that has carryon installed)'));

/** Hands the terminal to the harness, which takes up the run that is waiting in `worktree`. */
function launch({ worktree, launch }: WaitingRun, more: string[]): Promise<void> {
  return handOver(launch, more, worktree, `Start it in ${worktree} yourself, and type /carryon:autopilot resume.`);
}

const start = new Command('start')
  .description('Check the worktree, and start a harness on a spec')
  .argument('<spec>', 'a file that says what to build')
  .argument('[harness-args...]', 'after --, passed on to the harness')
  .option('--loops <number>', 'the most turns', parseCount)
  .option('--worktree', 'make a worktree and a branch beside this checkout, and run there')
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
  .description("Start a harness on this worktree's unfinished run")
  .argument('[harness-args...]', 'after --, passed on to the harness')
  .addOption(harnessOption())
  .action(async (args, options) => launch(await carryon.autopilot.resume(options), args));

const status = new Command('status')
  .description("Print the report of this worktree's latest run, as it stands")
  .option('--json', 'print JSON')
  .action(async ({ json }) => {
    const { text, ...facts } = await carryon.autopilot.status();
    report(json, facts, () => text);
  });

const stop = new Command('stop')
  .description("End this worktree's run, and write its report")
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
