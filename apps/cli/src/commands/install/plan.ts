import { CarryonError, type InstallPlan } from '@carryon/core';
import { findHome, findTranscripts, locate, type TranscriptFile, writeSetting } from '@carryon/engine/internal';
import { usageError } from '../../arguments.ts';
import { type Feature, settingsFor } from '../../features.ts';
import { HARNESSES, type Harness, installersOf } from '../../harnesses.ts';
import { soundConfig } from '../../services.ts';
import { transcriptsFrom } from '../../transcripts.ts';
import { planIgnoring, together } from './project.ts';

export interface Wishes {
  scope: 'user' | 'project';
  with?: Feature[];
  without?: Feature[];
  backfill: boolean;
  mod?: boolean;
}

export interface Installation extends InstallPlan {
  plugins: { harness: Harness; path: string; changed: boolean }[];
  settings: ReturnType<typeof settingsFor>;
  transcripts: TranscriptFile[];
  /** The project's folder, if it is only for that. */
  project?: string;
}

/** Works out all that `install` would do, and does none of it. */
export async function planInstallation(name: string | undefined, wishes: Wishes): Promise<Installation> {
  const { scope, with: on = [], without: off = [], mod } = wishes;
  const both = on.find((feature) => off.includes(feature));
  if (both) throw usageError(`Both --with and --without name ${both}.`, 'Choose one.');
  const harnesses = chosenHarnesses(name);
  const settings = settingsFor(soundConfig(), { on, off });
  const here = scope === 'project' ? await locate(process.cwd()) : undefined;
  const project = here?.worktree;

  const plugins = [];
  for (const harness of harnesses) {
    if (project && installersOf(harness, project).length === 1)
      throw usageError('Your home folder is not a project.', 'Run this inside one, or leave out --scope.');
    const installer = harness.installer({ project, mod });
    const ignoring = project ? [await planIgnoring(installer, project, true)] : [];
    const plan = together([...ignoring, installer.planInstall()]);
    plugins.push({ harness, path: installer.folder, changed: plan.changes.length > 0, plan });
  }

  const readers = harnesses.map(({ reader }) => reader);
  const found = wishes.backfill ? await findTranscripts(readers, []) : [];
  const { changes, apply } = together(plugins.map(({ plan }) => plan));
  return {
    plugins,
    settings,
    project,
    transcripts: here ? await transcriptsFrom(readers, found, (place) => place.project === here.project) : found,
    changes,
    apply() {
      // First, so that no session starts with a feature that is to be off.
      for (const { key, value } of settings) writeSetting(findHome(process.env).configFile, key, value?.toString());
      apply();
    },
  };
}

function chosenHarnesses(name: string | undefined): Harness[] {
  const chosen = HARNESSES.filter((harness) => (name ? harness.name === name : harness.isPresent()));
  if (chosen.length > 0) return chosen;
  throw new CarryonError(
    'no-harness',
    'Neither Claude Code nor omp has been run by this user.',
    'Name the one that you will use: `carryon install claude` or `carryon install omp`.',
  );
}
