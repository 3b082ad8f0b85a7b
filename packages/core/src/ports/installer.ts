import type { CarryonError } from '../error.ts';

/** One thing that installing or uninstalling does to the user's files. `edit` is for a file that is not ours. */
export interface FileChange {
  action: 'add' | 'update' | 'edit' | 'remove';
  path: string;
}

/** What would be done, so that it can be shown first. With no `changes`, all is as it should be already. */
export interface InstallPlan {
  changes: FileChange[];
  apply(): void;
}

export interface InstalledPlugin {
  version: string;
  /** The program and arguments with which it starts the engine. */
  command: string[];
}

export interface InstallerOptions {
  env: Readonly<Record<string, string | undefined>>;
  /** The program and arguments that run the carryon CLI. */
  command: string[];
  /** The folder whose sessions alone get the plugin. Without it, all of the user's do. */
  project?: string;
  /** The plugin's files, if they are not those in the adapter's package. */
  source?: string;
  /** False leaves out a plugin's in-process part, where command hooks can do without it. By default it stays as it was. */
  mod?: boolean;
}

/** Puts carryon's plugin into one harness, for the user or for one project. Only a plan's `apply` changes anything. */
export interface Installer {
  /** Where the plugin goes. */
  readonly folder: string;
  /** Every path that installing writes, for git to ignore in a project. */
  readonly paths: string[];
  /** What the user has yet to do, or should know, once it is installed. */
  readonly advice?: string;
  installed(): InstalledPlugin | undefined;
  /** These two throw if something of the user's is in the way. */
  planInstall(): InstallPlan;
  planUninstall(): InstallPlan;
  /** The harness's own setting that keeps the plugin from running in `cwd`, if there is one. */
  switchedOff(cwd: string): CarryonError | undefined;
  /** The names of the other plugins, and the commands of the hooks, that run beside it in `cwd`. */
  neighbours(cwd: string): { name: string; file: string }[];
}
