import { existsSync, statSync } from 'node:fs';
import { CarryonError, type Harness, type Installer, type InstallPlan, type Place } from '@carryon/core';
import { findTranscripts, type TranscriptFile } from '../archive/ingest.ts';
import { hasUnread, transcriptsFrom } from '../archive/transcripts.ts';
import { installersOf } from '../services/harnesses.ts';
import { type InstallState, installStateOf } from '../status/installation.ts';
import { type Installation, type InstallRequest, planInstall, planUninstall } from '../upkeep/install.ts';
import type { Context } from './context.ts';

/** A session is captured as each turn ends, and few turns take longer than this. */
const LONGEST_TURN_MS = 3_600_000;

/** Installing needs the option `command`. Only a plan's `apply` changes anything. */
export class HarnessesApi {
  /** @internal */
  constructor(private readonly context: Context) {}

  /** Those that were given, and then those that the settings name. `problems` are of modules that cannot be loaded. */
  async list(): Promise<{ harnesses: Harness[]; problems: CarryonError[] }> {
    return this.context.resources.harnesses();
  }

  async named(name: string): Promise<Harness> {
    return this.context.harnessNamed(name);
  }

  /** A harness's installers: the user's, and then this project's if that is another. */
  async installers(harness: Harness): Promise<Installer[]> {
    const { env, options } = this.context.resources;
    const { worktree: project } = await this.context.locate();
    return installersOf(harness, { env, project, command: options.command ?? [] });
  }

  /** Whether this folder's sessions in a harness get carryon, and if not why. It opens no store. */
  async state(harness: Harness): Promise<InstallState> {
    return installStateOf(harness, this.context.resources.env, (await this.context.locate()).worktree);
  }

  /** All that installing would do, in the harness with this `name` or in every one that the user has run. */
  async planInstall(name?: string, request: InstallRequest = {}): Promise<Installation> {
    const { resources } = this.context;
    const harnesses = name ? [await this.named(name)] : await this.#present();
    const here = request.scope === 'project' ? await this.context.locate() : undefined;
    const { env, command, home } = resources;
    return planInstall(harnesses, request, {
      env,
      command,
      here,
      config: resources.config(),
      configFile: home.configFile,
    });
  }

  /** The same for taking the plugin out of one harness or of all, by default both the user's and this project's. */
  async planUninstall(name?: string, scope?: 'user' | 'project'): Promise<InstallPlan> {
    const harnesses = name ? [await this.named(name)] : (await this.list()).harnesses;
    const installers = await Promise.all(harnesses.map((harness) => this.installers(harness)));
    return planUninstall(installers, (await this.context.locate()).worktree, scope);
  }

  /** Finds capture that has stopped unnoticed: sessions that should have been saved, and went on after the last one was. */
  async missedTranscripts(): Promise<TranscriptFile[]> {
    const { archive, harnesses, env, shields } = await this.context.services();
    const here = await this.context.locate();
    const { storeFile } = shields.home;
    const { lastCaptureAt } = await archive.store.totals();
    const madeAt = existsSync(storeFile) ? statSync(storeFile).birthtimeMs : 0;
    const since = (lastCaptureAt ? Date.parse(lastCaptureAt) : madeAt) + LONGEST_TURN_MS;
    const missed: TranscriptFile[] = [];
    for (const harness of harnesses) {
      const [forUser, forProject] = (await this.installers(harness)).map((installer) => installer.installed());
      if (!forUser && !forProject) continue;
      const reader = await harness.reader(env);
      const later = (await findTranscripts([reader], [])).filter(({ modifiedAt }) => modifiedAt > since);
      const isCovered = async (place: Place) =>
        (forUser !== undefined || place.worktree === here.worktree) && !(await archive.excludes(place));
      for (const file of await transcriptsFrom([reader], later, isCovered))
        if (await hasUnread(archive, reader, file)) missed.push(file);
    }
    return missed;
  }

  async #present(): Promise<Harness[]> {
    const known = (await this.list()).harnesses.filter(({ installer }) => installer);
    const present = known.filter((harness) => harness.isPresent?.(this.context.resources.env) ?? true);
    if (present.length > 0) return present;
    throw new CarryonError(
      'no-harness',
      `No agent was found: you have run none of ${known.map(({ title }) => title).join(', ')}.`,
      `Name the one that you will use: ${known.map((each) => `\`carryon install ${each.name}\``).join(' or ')}.`,
    );
  }
}
