import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { CarryonError, describeError, type Env, type Harness, type Installer } from '@carryon/core';
import { installersOf } from '../services/harnesses.ts';

/** Whether sessions of one harness get carryon in one worktree. */
export interface InstallState {
  name: string;
  title: string;
  /** By `carryon install`. A harness with no installer is attached by whoever named it, and counts as installed. */
  installed: boolean;
  /** It has the plugin from the harness's own marketplace. */
  isFromMarketplace: boolean;
  /** Why the plugin does not run, or may not. */
  problem?: { text: string; remedy: string };
}

export async function installStateOf(harness: Harness, env: Env, worktree: string): Promise<InstallState> {
  const { name, title } = harness;
  const installers = await installersOf(harness, { env, project: worktree, command: [] });
  const present = installers.filter((installer) => installer.installed());
  const problems = present.map((installer) =>
    problemOf(installer, `carryon install ${name}${installer === installers[0] ? '' : ' --scope project'}`, worktree),
  );
  return {
    name,
    title,
    installed: !harness.installer || present.length > 0,
    isFromMarketplace: present.length === 0 && installers.some((each) => hasMarketplacePlugin(each, worktree)),
    problem: problems.find(Boolean),
  };
}

function hasMarketplacePlugin(installer: Installer, worktree: string): boolean {
  try {
    return installer.neighbours(worktree).some(({ name }) => /^carryon@(?!skills-dir)/.test(name));
  } catch {
    // The broken settings of a harness that has no carryon are no concern of ours.
    return false;
  }
}

function problemOf(installer: Installer, install: string, worktree: string): InstallState['problem'] {
  try {
    const off = installer.switchedOff(worktree);
    if (off) return { text: off.message, remedy: off.remedy };
  } catch (error) {
    // The harness's own settings are broken.
    return CarryonError.is(error)
      ? { text: error.message, remedy: error.remedy }
      : { text: `Its settings cannot be read: ${describeError(error)}.`, remedy: 'Run `carryon doctor`.' };
  }
  const { command = [] } = installer.installed() ?? {};
  const gone = command.find((path) => isAbsolute(path) && !existsSync(path));
  if (!gone) return undefined;
  const standIn = gone === command[0] ? 'Node' : 'carryon';
  return {
    text: `The plugin starts ${gone}, which is gone. It works only if the agent finds another ${standIn} on its PATH.`,
    remedy: `Run \`${install}\`.`,
  };
}
