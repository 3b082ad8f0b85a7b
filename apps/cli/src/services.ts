import { openSqliteStore } from '@carryon/backend-sqlite';
import { type Config, createServices, findHome, loadConfig, type Services, Shields } from '@carryon/engine';
import { HARNESSES } from './harnesses.ts';

export async function openServices(
  config: Config,
  shields = new Shields(findHome(process.env), process.env),
): Promise<Services> {
  const store = await openSqliteStore(shields.home.storeFile);
  return createServices({ store, config, shields, readers: HARNESSES.map(({ reader }) => reader) });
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
