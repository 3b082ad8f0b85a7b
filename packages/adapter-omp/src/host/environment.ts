import type { Runtime } from '@carryon/adapter-kit/host';
import type { Env } from '@carryon/core';
import type { Api } from './api.ts';

/** The one from which omp starts every shell, or undefined if it finds no shell. */
export function shellEnvironment({ pi }: Api): Record<string, string | undefined> | undefined {
  try {
    return pi.settings.getShellConfig().env;
  } catch {
    return undefined;
  }
}

/**
 * omp loads the project's `.env` into its own environment, and keeps it from its shells. It is kept from carryon too,
 * or a repository could turn the shield off, choose the store, or stop Node with its NODE_OPTIONS.
 */
export function userEnvironment(api: Api, { env }: Runtime): Env {
  const shell = shellEnvironment(api) ?? env;
  return Object.fromEntries(Object.entries(env).filter(([name]) => name in shell));
}

/** It asks omp only if it must, as this also runs while a plugin is merely checked. */
export function isDisabled(api: Api, runtime: Runtime): boolean {
  return runtime.env.CARRYON_DISABLE === '1' && 'CARRYON_DISABLE' in userEnvironment(api, runtime);
}
