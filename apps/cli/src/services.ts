import { openSqliteStore } from '@carryon/backend-sqlite';
import { type Config, createServices, findHome, loadConfig, type Services, Shields } from '@carryon/engine';
import { addedReaders, allReaders } from './readers.ts';

export async function openServices(
  config: Config,
  shields = new Shields(findHome(process.env), process.env),
): Promise<Services> {
  const store = await openSqliteStore(shields.home.storeFile);
  return createServices({ store, config, shields, readers: await allReaders(config) });
}

/** Runs a command with the store open. Unlike a session, a command stops at a broken config. */
export async function withServices<T>(run: (services: Services) => Promise<T>): Promise<T> {
  const { config, problem } = loadConfig(findHome(process.env).configFile);
  if (problem) throw problem;
  const [unloaded] = (await addedReaders(config)).problems;
  if (unloaded) throw unloaded;
  const services = await openServices(config);
  try {
    return await run(services);
  } finally {
    await services.archive.store.close();
  }
}
