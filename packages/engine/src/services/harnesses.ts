import type { Env, Harness, Installer, InstallerOptions } from '@carryon/core';

/** A harness's installers for the user and for `project`. They are one in the home folder, or if it has no project scope. */
export async function installersOf(harness: Harness, { project, ...options }: InstallerOptions): Promise<Installer[]> {
  const [user, own] = await Promise.all([harness.installer?.(options), harness.installer?.({ ...options, project })]);
  if (!user || !own) return [];
  return own.folder === user.folder ? [user] : [user, own];
}

/** Whether sessions in `project` get carryon. A harness with no installer is attached by whoever named it. */
export async function isInstalled(harness: Harness, env: Env, project: string): Promise<boolean> {
  // The command matters only to an install.
  const installers = await installersOf(harness, { env, project, command: [] });
  return !harness.installer || installers.some((installer) => installer.installed());
}

/** The session that this process was started from, by the agent or by the user. */
export function currentSession(harnesses: readonly Harness[], env: Env): string | undefined {
  return harnesses.map((harness) => harness.currentSession?.(env)).find(Boolean);
}
