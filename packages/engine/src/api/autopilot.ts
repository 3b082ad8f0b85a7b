import { parse } from 'node:path';
import { checkCommand, type Report } from '@carryon/autopilot';
import { CarryonError, type Harness, type Launch } from '@carryon/core';
import { autopilotStatus, describeRun, stopAutopilot } from '../features/autopilot/command.ts';
import { bypassOnce } from '../features/autopilot/guard-agents.ts';
import { type RunScope, reportOf, resumeRun, startRun } from '../features/autopilot/lifecycle.ts';
import { addWorktree, describeCheckout } from '../features/autopilot/repository.ts';
import { AutopilotRuns } from '../features/autopilot/runs.ts';
import { findSpec, specInWorktree } from '../features/autopilot/spec.ts';
import { isInstalled } from '../services/harnesses.ts';
import { locate } from '../system/locate.ts';
import { planPlugin } from '../upkeep/install.ts';
import type { Context } from './context.ts';

export interface RunRequest {
  /** The most turns. */
  loops?: number;
  /** Whether to make a worktree and a branch beside this checkout, and run there. A function is asked only in a main checkout. */
  worktree?: boolean | (() => Promise<boolean>);
  /** By default the first that has carryon installed. */
  harness?: string;
}

/** A run that is ready, and how to start the harness that takes it up. */
export interface WaitingRun {
  worktree: string;
  harness: string;
  launch: Launch;
}

export interface PastRun {
  id: string;
  branch: string;
  worktree: string;
  state: 'running' | 'cut-off' | 'ended';
  report: Report;
  markdown: string;
}

/** A run waits in its worktree until a harness that is started there is told `/carryon:autopilot resume`. */
export class AutopilotApi {
  /** @internal */
  constructor(private readonly context: Context) {}

  /** Checks the worktree, and readies a run on the spec in the file `spec`. */
  async start(spec: string, { loops, worktree: wanted, harness: name }: RunRequest = {}): Promise<WaitingRun> {
    const { resources, cwd } = this.context;
    resources.config();
    const { worktree: checkout } = await this.context.locate();
    let [path, worktree] = [findSpec(spec, cwd), checkout];
    const harness = await this.#harness(name, checkout);
    const isMain = async () => !(await describeCheckout(checkout)).isLinkedWorktree;
    if (typeof wanted === 'function' ? (await isMain()) && (await wanted()) : wanted) {
      worktree = await addWorktree(checkout, parse(path).name);
      path = specInWorktree(path, checkout, worktree);
      this.context.warn(`Made the worktree ${worktree}.`);
      await this.#installIn(harness, worktree);
    }
    const { warning } = await startRun(await this.#scope(worktree), path, { loops });
    if (warning) this.context.warn(warning);
    return this.#waiting(harness, worktree);
  }

  /** The same for this worktree's unfinished run. */
  async resume({ harness: name }: Pick<RunRequest, 'harness'> = {}): Promise<WaitingRun> {
    this.context.resources.config();
    const harness = await this.#harness(name, (await this.context.locate()).worktree);
    return this.#waiting(harness, (await resumeRun(await this.#scope())).worktree);
  }

  /** This worktree's latest run, and its report so far. */
  async status(): Promise<{ state: 'none' | 'running' | 'cut-off' | 'ended'; report?: Report; text: string }> {
    return autopilotStatus(await this.#scope());
  }

  /** Ends this worktree's run, and writes its report. */
  async stop(): Promise<{ stopped: boolean; text: string }> {
    return stopAutopilot(await this.#scope());
  }

  /** This project's runs, the latest first. */
  async runs(): Promise<PastRun[]> {
    const { services, place } = await this.context.open();
    const { shields, archive } = services;
    const runs = new AutopilotRuns(shields.home);
    const reports = runs
      .all()
      .filter(({ project }) => project === place.project)
      .map(async (run) => {
        const report = await archive.masked(await reportOf({ runs, shield: await shields.of(run) }, run), run);
        const where = await archive.masked({ branch: run.branch, worktree: run.worktree }, run);
        return { id: run.id, ...where, report, ...describeRun(runs, run, report) };
      });
    return (await Promise.all(reports)).reverse();
  }

  /** Whether the guard would refuse a shell command, under the user's settings. Nothing is run. */
  async check(command: string): Promise<{ allowed: boolean; ruleId?: string; reason?: string }> {
    return checkCommand(command, this.context.resources.config().guard);
  }

  /** Lets one more subagent write to this worktree beside another. */
  async bypass(): Promise<void> {
    const { resources } = this.context;
    const remedy = '`carryon config set guard.agents true` turns it on.';
    if (!resources.config().guard.agents) throw new CarryonError('guard-off', 'The isolation guard is off.', remedy);
    bypassOnce(resources.home, (await this.context.locate()).worktree);
  }

  async #harness(name: string | undefined, worktree: string): Promise<Harness> {
    const { resources } = this.context;
    for (const harness of name ? [await this.context.harnessNamed(name)] : (await resources.harnesses()).harnesses) {
      const canGoOn = harness.launch && harness.declarations.some(({ effects }) => effects.includes('continue'));
      if (name && !canGoOn)
        throw new CarryonError('no-harness', `Autopilot cannot run in ${harness.title}.`, 'Choose another agent.');
      if (canGoOn && (await isInstalled(harness, resources.env, worktree))) return harness;
    }
    throw new CarryonError(
      'no-harness',
      `carryon is not installed in ${name ?? 'any agent'}.`,
      'Run `carryon install`.',
    );
  }

  /** A plugin that is installed for one project is not in its new worktree. */
  async #installIn(harness: Harness, project: string): Promise<void> {
    const { resources } = this.context;
    if (await isInstalled(harness, resources.env, project)) return;
    const installer = await harness.installer?.({ env: resources.env, command: resources.command, project });
    if (installer) (await planPlugin(installer, project)).apply();
  }

  #waiting({ name, launch }: Harness, worktree: string): WaitingRun {
    const { env } = this.context.resources;
    return {
      worktree,
      harness: name,
      launch: launch?.('/carryon:autopilot resume', env) ?? { program: name, args: [], env },
    };
  }

  async #scope(folder = this.context.cwd): Promise<RunScope> {
    const { home, shields } = this.context.resources;
    return { runs: new AutopilotRuns(home), shield: await shields.of(await locate(folder)) };
  }
}
