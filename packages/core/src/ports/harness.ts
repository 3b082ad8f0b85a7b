import type { ContextReport, Declaration, Effect, SessionEvent } from '../protocol/messages.ts';
import type { Installer, InstallerOptions } from './installer.ts';
import type { Model } from './model.ts';
import type { Proxying } from './proxy.ts';
import type { TranscriptReader } from './reader.ts';

/** Environment variables. Every part of a harness is given them, and reads none of its own process's. */
export type Env = Readonly<Record<string, string | undefined>>;

/**
 * All that carryon knows of one coding agent. Every command lists the harnesses, so this object must be cheap to load:
 * the parts that return a promise import their code when they are first asked for.
 */
export interface Harness {
  /** As in `carryon install NAME`. Its reader and its declarations give the same. */
  readonly name: string;
  /** As people write it, such as `Claude Code`. */
  readonly title: string;
  /** Its ways of attaching, the usual one first. */
  readonly declarations: readonly Declaration[];
  /** If its other ways are fallbacks: what the user can do to get the usual one, for `carryon doctor`. */
  readonly fallbackRemedy?: string;
  /** A project's files from which it sets environment variables, as globs. No server that they name is used. */
  readonly settingFiles?: readonly string[];

  /** Whether this user has run it. By default they have. */
  isPresent?(env: Env): boolean;
  /** The id of the session that a command with this environment was run from, by the agent or by the user. */
  currentSession?(env: Env): string | undefined;
  /** The folder whose {@link settingFiles} that session took. The agent may have left it since. */
  currentProject?(env: Env): string | undefined;
  /** How to start it in this terminal with a first prompt, for autopilot and `carryon resume --in`. */
  launch?(prompt: string, env: Env): Launch;
  /** How to open one of its own sessions again, from that session's folder, for `carryon resume`, if it can. */
  reopen?(session: { id: string; transcript: string }, env: Env): Launch | undefined;

  reader(env: Env): Promise<TranscriptReader>;
  /** Asks through its own CLI, with the user's sign-in. */
  model?(env: Env): Promise<Model>;
  installer?(options: InstallerOptions): Promise<Installer>;
  /** For `carryon hook NAME`. */
  hooks?(): Promise<CommandHooks>;
  /** For `carryon run NAME`. */
  proxy?(): Promise<Proxying>;
  /** For `carryon statusline`, which serves the first of carryon's own harnesses that has one. */
  statusLine?(env: Env): Promise<StatusLine>;
}

export interface Launch {
  program: string;
  args: string[];
  /** The whole environment. */
  env: Env;
}

/** What one run of a command hook is about. */
export interface HookCall {
  event: SessionEvent;
  /** The project's folder, if the agent can leave it. */
  project?: string;
  /**
   * The harness's process, if that ends with its sessions; `parent` if it is the one that started the hook. Without
   * it, a session is live until it ends or has been silent for half an hour.
   */
  pid?: number | 'parent';
  /** That process runs the sessions of other terminals too, so all that it shows is that they end when it does. */
  isShared?: boolean;
  /** The value of CARRYON_PROXY, if this very process was started behind that proxy. Its children inherit the variable. */
  proxy?: string;
}

/**
 * What one hook leaves for a later one, which may run in another process. Names are the harness's own, and should hold
 * the session's id. A note is kept unmasked, for up to a month, so it must hold none of the session's text.
 */
export interface HookNotes {
  get(name: string): string | undefined;
  set(name: string, text: string): void;
  /** Removes it. Of hooks that run at once, only one gets it. */
  take(name: string): string | undefined;
}

/** The formats of a harness that runs a command for each event, with JSON on its standard input and output. */
export interface CommandHooks<Payload = unknown> {
  readonly declaration: Declaration;
  /** Checks the hook's parsed input, and throws if it is not this harness's. */
  parse(input: unknown): Payload;
  /** Undefined if the event is of no interest. */
  decode(payload: Payload, env: Env, notes: HookNotes): HookCall | undefined | Promise<HookCall | undefined>;
  /** The JSON value that carries out `effects`, which are all of types that the event can carry. */
  encode(effects: readonly Effect[], payload: Payload, notes: HookNotes): unknown;
  /**
   * The JSON value for an input that is too large to read, and so to mask, which keeps from the model whatever it can.
   * `field` looks for a text field near the input's start, and `cause` is a sentence for the user.
   */
  encodeOversize?(field: (name: string) => string | undefined, cause: string): unknown;
}

/** A line that the harness draws from a command's output. */
export interface StatusLine {
  /** The figures in what the harness gives that command. */
  read(input: string): { sessionId: string; report: ContextReport };
  /** The output of another status line for the same input, run as the harness would run it. */
  run(command: string, input: string): Promise<string>;
  /** Makes `command` the status line, and has it run the one that was there. Says whether anything changed. */
  setUp(command: string[]): Promise<boolean>;
  /** Undoes {@link setUp}, and says whether there was anything to undo. */
  remove(): Promise<boolean>;
}
