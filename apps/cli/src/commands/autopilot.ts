import { spawnSync } from 'node:child_process';
import { parse } from 'node:path';
import { CarryonError, type Harness } from '@carryon/core';
import {
  AutopilotRuns,
  addWorktree,
  autopilotStatus,
  describeCheckout,
  findHome,
  findSpec,
  locate,
  resumeRun,
  Shields,
  specInWorktree,
  startRun,
  stopAutopilot,
} from '@carryon/engine/internal';
import { Command, Option } from '@commander-js/extra-typings';
import { parseCount } from '../arguments.ts';
import { agreed } from '../ask.ts';
import { allHarnesses, harnessNamed, isInstalled } from '../harnesses.ts';
import { remark, report } from '../output.ts';
import { soundConfig } from '../services.ts';
import { addToProject } from './install/project.ts';
import { offeringHarnesses } from './install/shared.ts';

async function siteAt(folder: string) {
  const home = findHome(process.env);
  return { runs: new AutopilotRuns(home), shield: await new Shields(home, process.env).of(await locate(folder)) };
}

const harnessOption = () =>
  offeringHarnesses(new Option('--harness <name>', 'which one (default: the first that has carryon installed)'));

async function chosenHarness(name: string | undefined, worktree: string): Promise<Harness> {
  for (const harness of name ? [await harnessNamed(name)] : await allHarnesses()) {
    const canGoOn = harness.launch && harness.declarations.some(({ effects }) => effects.includes('continue'));
    if (name && !canGoOn)
      throw new CarryonError('no-harness', `Autopilot cannot run in ${harness.title}.`, 'Choose another harness.');
    if (canGoOn && (await isInstalled(harness, worktree))) return harness;
  }
  throw new CarryonError(
    'no-harness',
    `carryon is not installed in ${name ?? 'any harness'}.`,
    'Run `carryon install`.',
  );
}

/** Hands the terminal to the harness, which takes up the run that is waiting in `worktree`. */
function launch({ name, launch: how }: Harness, worktree: string, more: string[]): void {
  const { program = name, args = [], env } = how?.('/carryon:autopilot resume', process.env) ?? {};
  const { status, error } = spawnSync(program, [...args, ...more], { cwd: worktree, env, stdio: 'inherit' });
  if (error) {
    const remedy = `Start it in ${worktree} yourself, and type /carryon:autopilot resume.`;
    throw new CarryonError('harness-missing', `${name} could not be started (${error.message}).`, remedy);
  }
  process.exitCode = status ?? 1;
}

const start = new Command('start')
  .description('Check the worktree, and start a harness on a spec')
  .argument('<spec>', 'a file that says what to build')
  .argument('[harness-args...]', 'after --, passed on to the harness')
  .option('--loops <number>', 'the most turns', parseCount)
  .option('--worktree', 'make a worktree and a branch beside this checkout, and run there')
  .option('--no-worktree', 'run here, without asking')
  .addOption(harnessOption())
  .action(async (given, args, options) => {
    soundConfig();
    let { worktree } = await locate(process.cwd());
    let spec = findSpec(given, process.cwd());
    const harness = await chosenHarness(options.harness, worktree);
    const canOffer = process.stdin.isTTY && !(await describeCheckout(worktree)).isLinkedWorktree;
    if (
      options.worktree ??
      (canOffer && (await agreed('This is your main checkout. Make a worktree for the run?', false)))
    ) {
      const checkout = worktree;
      worktree = await addWorktree(checkout, parse(spec).name);
      spec = specInWorktree(spec, checkout, worktree);
      remark(`Made the worktree ${worktree}.`);
      // A plugin that is installed for one project is not in its new worktree.
      if (!(await isInstalled(harness, worktree))) await addToProject(harness, worktree);
    }
    const { warning } = await startRun(await siteAt(worktree), spec, { loops: options.loops });
    if (warning) remark(warning);
    launch(harness, worktree, args);
  });

const resume = new Command('resume')
  .description("Start a harness on this worktree's unfinished run")
  .argument('[harness-args...]', 'after --, passed on to the harness')
  .addOption(harnessOption())
  .action(async (args, options) => {
    soundConfig();
    const harness = await chosenHarness(options.harness, (await locate(process.cwd())).worktree);
    launch(harness, (await resumeRun(await siteAt(process.cwd()))).worktree, args);
  });

const status = new Command('status')
  .description("Print the report of this worktree's latest run, as it stands")
  .option('--json', 'print JSON')
  .action(async ({ json }) => {
    const { text, ...facts } = await autopilotStatus(await siteAt(process.cwd()));
    report(json, facts, () => text);
  });

const stop = new Command('stop')
  .description("End this worktree's run, and write its report")
  .option('--json', 'print JSON')
  .action(async ({ json }) => {
    const { text, stopped } = await stopAutopilot(await siteAt(process.cwd()));
    report(json, { stopped }, () => text);
  });

export const autopilot = new Command('autopilot')
  .description('Have the agent work through a spec unattended')
  .addCommand(start)
  .addCommand(resume)
  .addCommand(status)
  .addCommand(stop);
