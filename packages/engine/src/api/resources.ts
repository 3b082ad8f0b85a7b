import { existsSync, statSync } from 'node:fs';
import {
  CarryonError,
  type Env,
  type Harness,
  type Store,
  type StoreFiles,
  type TranscriptReader,
} from '@carryon/core';
import { loadConfig } from '../config/load.ts';
import type { Config } from '../config/schema.ts';
import { Shields } from '../secrets/shields.ts';
import type { Connect } from '../servers/link.ts';
import { refuseRepositoryChoice } from '../servers/repository-choice.ts';
import type { Services } from '../services/services.ts';
import { stampOf } from '../system/files.ts';
import { findHome, type Home } from '../system/home.ts';
import type { CarryonOptions } from './options.ts';

/** A store in the home folder, and the server that takes every project from it, if there is such a one. */
export interface StoreChoice {
  storeFile: string;
  url?: string;
}

interface Opened {
  services: Services;
  store: Store;
  /** What is wrong with the settings. A session goes on in spite of it, and a command stops. */
  problem?: CarryonError;
  configStamp: string;
  inode?: number;
}

const inodeOf = (path: string) => (existsSync(path) ? statSync(path).ino : undefined);

const closedError = () => new CarryonError('closed', 'This carryon has been closed.', 'Create another.');

/** What one `Carryon` holds open. Nothing is opened until it is needed. */
export class Resources {
  readonly env: Env;
  readonly home: Home;
  readonly shields: Shields;
  #opened: Promise<Opened | undefined> = Promise.resolve(undefined);
  readonly #running = new Set<Promise<unknown>>();
  readonly #closing = new AbortController();
  #closed: Promise<void> | undefined;

  constructor(readonly options: CarryonOptions) {
    const { env = process.env, home } = options;
    this.env = env;
    this.home = typeof home === 'object' ? home : findHome({ ...env, CARRYON_HOME: home ?? env.CARRYON_HOME });
    this.shields = new Shields(this.home, env);
  }

  /** The backend's files. It throws for a store that was given ready-made. */
  get files(): StoreFiles {
    const { store } = this.options;
    if ('open' in store) return store;
    const remedy = "Use the database's own tools, or give `createCarryon` a backend's files, such as `sqliteFiles`.";
    throw new CarryonError('store-unfit', "That needs a store that is kept in carryon's own folder.", remedy);
  }

  get hasFiles(): boolean {
    return 'open' in this.options.store;
  }

  /** The user's settings. It throws if they are broken. */
  config(): Config {
    const { config, problem } = loadConfig(this.home.configFile);
    if (problem) throw problem;
    return config;
  }

  /** The program and arguments that a plugin starts. It throws if there are none. */
  get command(): string[] {
    if (this.options.command) return this.options.command;
    const remedy = 'Give `createCarryon` the option `command`, or run `carryon install`.';
    throw new CarryonError('usage', 'It is not known which program a plugin should start.', remedy);
  }

  /** Those that were given, and then those that the settings name. Most name none, and are spared their checking. */
  async harnesses(
    config = loadConfig(this.home.configFile).config,
  ): Promise<{ harnesses: Harness[]; problems: CarryonError[] }> {
    const { harnesses: given = [] } = this.options;
    if (config.harnesses.length + config.readers.length === 0) return { harnesses: [...given], problems: [] };
    const { loadHarnesses } = await import('../services/added-harnesses.ts');
    const { added, problems } = await loadHarnesses(config, this.home.configFile, given);
    return { harnesses: [...given, ...added], problems };
  }

  /** The user's own come first, so that one of ours does not claim a format that only resembles its own. */
  readersOf(harnesses: Harness[]): Promise<TranscriptReader[]> {
    const isGiven = (harness: Harness) => this.options.harnesses?.includes(harness) ?? false;
    const sorted = harnesses.toSorted((a, b) => Number(isGiven(a)) - Number(isGiven(b)));
    return Promise.all(sorted.map((harness) => harness.reader(this.env)));
  }

  /** They are made again if the settings have changed, or a recovery has replaced the store. Calls take turns. */
  open(): Promise<Opened> {
    let present: Opened | undefined;
    const next = this.#opened.then(async (last) => {
      present = last;
      if (this.#closing.signal.aborted && this.#running.size === 0) throw closedError();
      const isReplaced = this.hasFiles && last?.inode !== inodeOf(this.home.storeFile);
      if (last && !isReplaced && last.configStamp === stampOf(this.home.configFile)) return last;
      if (last) await stop(last.services);
      present = undefined;
      if (isReplaced) await last?.store.close();
      const choice = { storeFile: this.home.storeFile, url: this.env.CARRYON_DATABASE_URL || undefined };
      return this.#assemble(choice, isReplaced ? undefined : last?.store);
    });
    // After a failure, the next call tries again.
    this.#opened = next.catch(() => present);
    return next;
  }

  /** Runs `use` on another of the home folder's stores. With a store that was given ready-made, that is the only one. */
  async withStore<T>(choice: StoreChoice, use: (opened: Opened) => Promise<T>): Promise<T> {
    if (!this.hasFiles) return use(await this.open());
    const opened = await this.#assemble(choice);
    try {
      return await use(opened);
    } finally {
      await stop(opened.services);
      await opened.store.close();
    }
  }

  /** Makes a call of the API, which `close` then waits for. */
  run<T>(call: () => Promise<T>): Promise<T> {
    if (this.closing.aborted) return Promise.reject(closedError());
    const running = call().finally(() => this.#running.delete(running));
    this.#running.add(running);
    return running;
  }

  /** Aborts when `close` is called, for a call that would otherwise go on for ever. */
  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  close(): Promise<void> {
    this.#closing.abort();
    this.#closed ??= Promise.allSettled(this.#running).then(() => this.#release());
    return this.#closed;
  }

  async #release(): Promise<void> {
    const opened = await this.#opened;
    if (opened) await stop(opened.services);
    const { store } = this.options;
    await ('open' in store ? opened?.store : await store)?.close();
  }

  async #assemble({ storeFile, url }: StoreChoice, kept?: Store): Promise<Opened> {
    const { store: given, connectToTeam, detach, readingThread, now, cwd = process.cwd() } = this.options;
    const { env, home } = this;
    const configStamp = stampOf(home.configFile);
    const { config, problem } = loadConfig(home.configFile);
    const { harnesses, problems } = await this.harnesses(config);
    const { assembleServices } = await import('../pipeline/services.ts');
    const store = kept ?? (await ('open' in given ? given.open(storeFile) : given));
    const connect: Connect | undefined =
      connectToTeam && ((...login) => refuseRepositoryChoice(harnesses, env, cwd).then(() => connectToTeam(...login)));
    const loadReaders = () => this.readersOf(harnesses);
    let readers: ReturnType<Services['loadReaders']> | undefined;
    const services = assembleServices({
      store,
      config,
      env,
      harnesses,
      detach,
      readingThread,
      now,
      shields: storeFile === home.storeFile ? this.shields : new Shields({ ...home, storeFile }, env),
      servers: connect && { connect, url: this.hasFiles ? url : undefined },
      loadReaders() {
        readers ??= loadReaders();
        return readers;
      },
      loadJobs: async () => (await import('../pipeline/background.ts')).loadJobs(),
    });
    return { services, store, problem: problem ?? problems[0], configStamp, inode: inodeOf(storeFile) };
  }
}

async function stop({ jobs, team }: Services): Promise<void> {
  await jobs.close();
  await team.close();
}
