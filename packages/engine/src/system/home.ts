import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { serverKey } from './server-key.ts';

/** Where carryon keeps its own files. */
export interface Home {
  configDir: string;
  configFile: string;
  dataDir: string;
  /** The store in use: `localFile`, or the spool of the server that CARRYON_DATABASE_URL names. */
  storeFile: string;
  /** The store of a user who names no such server. Setting that variable sends none of it anywhere. */
  localFile: string;
}

export function findHome(env: NodeJS.ProcessEnv): Home {
  const chosen = env.CARRYON_HOME && resolve(env.CARRYON_HOME);
  const { config, data } = chosen ? { config: chosen, data: chosen } : envPaths('carryon', { suffix: '' });
  const localFile = join(data, 'store.db');
  const url = env.CARRYON_DATABASE_URL;
  return {
    configDir: config,
    configFile: join(config, 'config.json'),
    dataDir: data,
    storeFile: url ? join(data, 'spool', `${serverKey(url, env)}.db`) : localFile,
    localFile,
  };
}

export function isDisabled(env: NodeJS.ProcessEnv): boolean {
  return env.CARRYON_DISABLE === '1';
}
