import type { Env, Harness, Store, StoreFiles } from '@carryon/core';
import type { Connect } from '../servers/link.ts';
import type { Background } from '../services/events.ts';
import type { Detach } from '../services/jobs.ts';
import type { Home } from '../system/home.ts';
import { checkOptions, misuse } from './checks.ts';

/** Something that the user should hear of, although the call went through. */
export interface Problem {
  text: string;
  /** False for what passes by itself, such as a server that is down. */
  isFailure: boolean;
}

export interface CarryonOptions {
  /** The folder for settings, the vault and notes. By default it is the user's own, as for the CLI. */
  home?: string | Home;
  /**
   * Any store, which `close` then closes. Or a backend's files, such as `sqliteFiles`, to keep the store in `home`.
   * Only that can be backed up, mended, or made to follow CARRYON_DATABASE_URL.
   */
  store: Store | Promise<Store> | StoreFiles;
  /** The harnesses whose sessions are read. The user's settings may name more. */
  harnesses?: readonly Harness[];
  /** The folder whose project is meant. By default it is the process's. */
  cwd?: string;
  /** By default the process's. The shield learns the secrets in it. */
  env?: Env;
  /** The driver for teams' servers, such as `connectToTeam` of the PostgreSQL backend. */
  connectToTeam?: Connect;
  /** The program and arguments that run the carryon CLI, which an installed plugin starts. */
  command?: string[];
  /** By default a problem is given to `process.emitWarning`. */
  onProblem?(problem: Problem): void;
  now?(): Date;

  /** The process ends with its one event, as a command hook's does. So nothing is left to run after the answer. */
  endsWithEvent?: boolean;
  /** Answers sessions' events from the store somewhere else, such as in a `backgroundThread`. */
  background?: Background;
  /**
   * The script of a thread that reads ahead during a large ingest. Its `workerData` is `read-ahead`, and it must call
   * `readInThread` with these same options.
   */
  readingThread?: URL;
  /** Starts a process for a job that must outlive this one. Without it, a job that `close` cuts short waits for the next. */
  detach?: Detach;
}

const hasMethod = (value: unknown, ...names: string[]) =>
  names.some((name) => typeof Object(value)[name] === 'function');

export function checkCarryonOptions(options: CarryonOptions): void {
  checkOptions(
    options,
    'home store harnesses cwd env connectToTeam command onProblem now endsWithEvent background readingThread detach',
  );
  const { home, store, harnesses = [] } = options;
  if (!hasMethod(store, 'open', 'append', 'then'))
    throw misuse(
      'The option `store` is not a store.',
      'Give `sqliteFiles` from @carryon/backend-sqlite, or a store that you have opened.',
    );
  const isPath = typeof home === 'string' && home !== '' && !/^~(?:$|[/\\])/.test(home);
  if (home !== undefined && !isPath && typeof Object(home).dataDir !== 'string')
    throw misuse(
      'The option `home` is not the path of a folder.',
      "Give one with no `~` in it, or leave it out for the user's own.",
    );
  if (!Array.isArray(harnesses) || !harnesses.every((harness) => hasMethod(harness, 'reader')))
    throw misuse('The option `harnesses` is not a list of harnesses.', 'Give them as in `[claudeHarness()]`.');
}
