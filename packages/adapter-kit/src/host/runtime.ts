import type { Env } from '@carryon/core';
import type { Transport } from '@carryon/core/client';

/** A `/carryon:` command, with what the model is told if the engine does not answer it. */
export interface Command {
  name: string;
  description: string;
  instructions: string;
}

/** All that a plugin needs of the process around it. */
export interface Runtime {
  env: Env;
  pid: number;
  /** Leads to an engine that runs in this environment. */
  transport(env: Env): Transport<unknown>;
  commands(): Promise<Command[]>;
  /** `path` with the folder of the `carryon` launcher added. */
  withLauncher(path: string | undefined): string;
  /** Tells the user, where the harness has no screen to do it on. */
  log(text: string): void;
}
