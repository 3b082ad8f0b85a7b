import { homedir } from 'node:os';
import { CarryonError, type Harness, type InstallPlan } from '@carryon/core';
import { findHome, findTranscripts, locate, type TranscriptFile, writeSetting } from '@carryon/engine/internal';
import { usageError } from '../../arguments.ts';
import { type Feature, settingsFor } from '../../features.ts';
import { allHarnesses, harnessNamed, installerOf, installersOf } from '../../harnesses.ts';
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
  const harnesses = await chosenHarnesses(name);
  const settings = settingsFor(soundConfig(), { on, off });
  const here = scope === 'project' ? await locate(process.cwd()) : undefined;
  const project = here?.worktree;

  const plugins = [];
  for (const harness of harnesses) {
    const installer = await installerOf(harness, { project, mod });
    if (!installer)
      throw usageError(
        `${harness.title} has no installer.`,
        'Attach it as its adapter says, and run `carryon ingest`.',
      );
    if (project && (await installersOf(harness, project)).length === 1) {
      throw project === homedir()
        ? usageError('Your home folder is not a project.', 'Run this inside one, or leave out --scope.')
        : usageError(`${harness.title} has no place for this project's own plugin.`, 'Leave out --scope.');
    }
    const ignoring = project ? [await planIgnoring(installer, project, true)] : [];
    const plan = together([...ignoring, installer.planInstall()]);
    plugins.push({ harness, path: installer.folder, changed: plan.changes.length > 0, plan });
  }

  const readers = await Promise.all(harnesses.map((harness) => harness.reader(process.env)));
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

async function chosenHarnesses(name: string | undefined): Promise<Harness[]> {
  if (name) return [await harnessNamed(name)];
  const known = (await allHarnesses()).filter(({ installer }) => installer);
  const present = known.filter((harness) => harness.isPresent?.(process.env) ?? true);
  if (present.length > 0) return present;
  throw new CarryonError(
    'no-harness',
    `This user has run none of: ${known.map(({ title }) => title).join(', ')}.`,
    `Name the one that you will use: ${known.map((each) => `\`carryon install ${each.name}\``).join(' or ')}.`,
  );
}
