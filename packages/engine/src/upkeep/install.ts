import { homedir } from 'node:os';
import { CarryonError, type Env, type Harness, type Installer, type InstallPlan, type Place } from '@carryon/core';
import { findTranscripts, type TranscriptFile } from '../archive/ingest.ts';
import { transcriptsFrom } from '../archive/transcripts.ts';
import { writeSetting } from '../config/edit.ts';
import type { Config } from '../config/schema.ts';
import { type Switch, settingsFor } from '../config/switches.ts';
import { installersOf } from '../services/harnesses.ts';
import { planIgnoring } from './git-ignoring.ts';

export interface InstallRequest {
  /** For all of the user's sessions, which is the default, or for those in this project. */
  scope?: 'user' | 'project';
  /** Features to turn on again, and to leave off, in every project. */
  with?: Switch[];
  without?: Switch[];
  /** False lists no past sessions to be read. */
  backfill?: boolean;
  /** False leaves out a plugin's in-process part, where command hooks can do without it. */
  mod?: boolean;
}

export interface Installation extends InstallPlan {
  plugins: { harness: Harness; path: string; changed: boolean; advice?: string }[];
  /** Each with its new value, or with none to be removed. */
  settings: { key: string; value: boolean | number | string | undefined }[];
  /** The past sessions to give `data.ingest` afterwards. */
  transcripts: TranscriptFile[];
  /** The project's folder, if it is only for that. */
  project?: string;
}

interface Machine {
  env: Env;
  command: string[];
  config: Config;
  configFile: string;
  /** Given if the install is for this place alone. */
  here?: Place;
}

const usageError = (message: string, remedy: string) => new CarryonError('usage', message, remedy);

function together(plans: InstallPlan[]): InstallPlan {
  return {
    changes: plans.flatMap(({ changes }) => changes),
    apply() {
      for (const plan of plans) plan.apply();
    },
  };
}

/** A project's plugin is kept out of `git status` too. */
export async function planPlugin(installer: Installer, project?: string): Promise<InstallPlan> {
  return together([...(project ? [await planIgnoring(installer, project, true)] : []), installer.planInstall()]);
}

export async function planInstall(
  harnesses: Harness[],
  request: InstallRequest,
  machine: Machine,
): Promise<Installation> {
  const { with: on = [], without: off = [], backfill = true, mod } = request;
  const { env, command, here } = machine;
  const both = on.find((feature) => off.includes(feature));
  if (both) throw usageError(`Both --with and --without name ${both}.`, 'Choose one.');
  const settings = settingsFor(machine.config, { on, off });
  const project = here?.worktree;

  const plugins = [];
  for (const harness of harnesses) {
    const installer = await harness.installer?.({ env, command, project, mod });
    if (!installer)
      throw usageError(
        `${harness.title} has no installer.`,
        'Attach it as its adapter says, and run `carryon ingest`.',
      );
    if (project && (await installersOf(harness, { env, command, project })).length === 1) {
      throw project === homedir()
        ? usageError('Your home folder is not a project.', 'Run this inside one, or leave out --scope.')
        : usageError(`${harness.title} has no place for this project's own plugin.`, 'Leave out --scope.');
    }
    const plan = await planPlugin(installer, project);
    plugins.push({ harness, path: installer.folder, changed: plan.changes.length > 0, advice: installer.advice, plan });
  }

  const readers = await Promise.all(harnesses.map((harness) => harness.reader(env)));
  const found = backfill ? await findTranscripts(readers, []) : [];
  const { changes, apply } = together(plugins.map(({ plan }) => plan));
  return {
    plugins,
    settings,
    project,
    transcripts: here ? await transcriptsFrom(readers, found, (place) => place.project === here.project) : found,
    changes,
    apply() {
      // First, so that no session starts with a feature that is to be off.
      for (const { key, value } of settings) writeSetting(machine.configFile, key, value?.toString());
      apply();
    },
  };
}

/** `installers` are each harness's, as `installersOf` gives them. */
export async function planUninstall(installers: Installer[][], worktree: string, scope?: 'user' | 'project') {
  const plans: InstallPlan[] = [];
  for (const [user, project] of installers) {
    if (user && scope !== 'project') plans.push(user.planUninstall());
    if (project && scope !== 'user') plans.push(project.planUninstall(), await planIgnoring(project, worktree, false));
  }
  return together(plans);
}
