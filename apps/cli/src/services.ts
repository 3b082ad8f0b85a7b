import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { openSqliteStore } from '@carryon/backend-sqlite';
import { CarryonError } from '@carryon/core';
import {
  type Config,
  createServices,
  findHome,
  type History,
  isUnreachable,
  loadConfig,
  type Services,
  Shields,
  withServers,
} from '@carryon/engine/internal';
import { addedHarnesses, BUILT_IN } from './harnesses.ts';
import { remark } from './output.ts';
import { connect, send } from './servers.ts';

/** How long a command that reads waits to hear what was forgotten on other machines. */
const CATCH_UP_MS = 2000;

interface Choice {
  /** With none, the store and the server are those that the environment names. */
  storeFile?: string;
  url?: string;
  /** False for a command that reads no transcript, which then starts sooner. */
  needsReaders?: boolean;
}

/** The user's come first, so that one of ours does not claim a format that only resembles its own. */
async function allReaders(config: Config) {
  const { added } = await addedHarnesses(config);
  return Promise.all([...added, ...BUILT_IN].map((harness) => harness.reader(process.env)));
}

export async function openServices(config: Config, choice: Choice = {}): Promise<Services> {
  const home = findHome(process.env);
  const { storeFile = home.storeFile, needsReaders = true } = choice;
  const url = choice.storeFile ? choice.url : process.env.CARRYON_DATABASE_URL || undefined;
  return createServices({
    store: await openSqliteStore(storeFile),
    servers: { connect, url },
    config,
    shields: new Shields({ ...home, storeFile }, process.env),
    readers: needsReaders ? await allReaders(config) : [],
  });
}

export async function closeServices({ scrubber, team, archive }: Services): Promise<void> {
  await scrubber.finishWithin(0);
  await team.close();
  await archive.store.close();
}

/** For a process that lasts: its services, opened at the first call, and again if a recovery has replaced the store. */
export function lastingServices(config: () => Config): () => Promise<Services> {
  const inode = () => statSync(findHome(process.env).storeFile, { throwIfNoEntry: false })?.ino;
  let present: { services: Services; inode?: number } | undefined;
  return async () => {
    if (present && present.inode === inode()) return present.services;
    const replaced = present;
    present = undefined;
    if (replaced) await closeServices(replaced.services);
    present = { services: await openServices(config()), inode: inode() };
    return present.services;
  };
}

/** Unlike a session, a command stops at a broken config. */
export function soundConfig(): Config {
  const { config, problem } = loadConfig(findHome(process.env).configFile);
  if (problem) throw problem;
  return config;
}

/** Runs a command with the store open. */
export async function withServices<T>(run: (services: Services) => Promise<T>, choice?: Choice): Promise<T> {
  const config = soundConfig();
  const [unloaded] = (await addedHarnesses(config)).problems;
  if (unloaded) throw unloaded;
  const services = await openServices(config, choice);
  try {
    return await run(services);
  } finally {
    await closeServices(services);
  }
}

/** For a command that changes the archive: afterwards, teams' servers get what is theirs. */
export function withSending(run: (services: Services) => Promise<void>): Promise<void> {
  return withServices(async (services) => {
    await run(services);
    await send(services);
  });
}

/** For a command that reads: the archive also holds what this project's server has, or with `all` every server. */
export function withHistory(all: boolean | undefined, run: (history: History) => Promise<void>, choice?: Choice) {
  return withServices(async (services) => {
    const place = all ? undefined : await services.places.of(process.cwd());
    const history = withServers(services, place);
    if (history.links.length > 0) {
      const drained = Promise.allSettled(history.links.map((link) => link.drain()));
      await Promise.race([drained, sleep(CATCH_UP_MS, undefined, { ref: false })]);
    }
    await run(history).catch((error: unknown) => {
      // The id may be one that only the server has.
      throw (CarryonError.is(error) && error.code === 'id-unknown' && history.faults[0]) || error;
    });
    for (const gap of history.archive.gaps()) remark(`carryon: ${gap}`);
    const passes = (fault: unknown) => isUnreachable(fault) || (CarryonError.is(fault) && fault.code === 'no-pgvector');
    if (!history.faults.every(passes)) process.exitCode = 1;
  }, choice);
}
