import { openSqliteStore } from '@carryon/backend-sqlite';
import { type Config, createServices, findHome, loadConfig, type Services } from '@carryon/engine';
import { createShield } from '@carryon/shield';
import { HARNESSES } from './harnesses.ts';

export async function openServices(config: Config): Promise<Services> {
  const store = await openSqliteStore(findHome(process.env).storeFile);
  const shield = createShield({});
  const maskFor =
    () =>
    <T>(value: T) =>
      shield.maskJson(value).value;
  return createServices({ store, config, readers: HARNESSES.map(({ reader }) => reader), maskFor });
}

/** Runs a command with the store open. Unlike a session, a command stops at a broken config. */
export async function withServices<T>(run: (services: Services) => Promise<T>): Promise<T> {
  const { config, problem } = loadConfig(findHome(process.env).configFile);
  if (problem) throw problem;
  const services = await openServices(config);
  try {
    return await run(services);
  } finally {
    await services.archive.store.close();
  }
}
