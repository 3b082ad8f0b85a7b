import { join, resolve } from 'node:path';
import envPaths from 'env-paths';

/** Where carryon keeps its own files. */
export interface Home {
  configDir: string;
  configFile: string;
  dataDir: string;
  storeFile: string;
}

export function findHome(env: NodeJS.ProcessEnv): Home {
  const chosen = env.CARRYON_HOME && resolve(env.CARRYON_HOME);
  const { config, data } = chosen ? { config: chosen, data: chosen } : envPaths('carryon', { suffix: '' });
  return {
    configDir: config,
    configFile: join(config, 'config.json'),
    dataDir: data,
    storeFile: join(data, 'store.db'),
  };
}

export function isDisabled(env: NodeJS.ProcessEnv): boolean {
  return env.CARRYON_DISABLE === '1';
}
