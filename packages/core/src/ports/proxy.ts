import type { Action } from '../models/event.ts';
import type { Env, Launch } from './harness.ts';

/** A request's headers, with their names in small letters. */
export type RequestHeaders = Readonly<Record<string, string | string[] | undefined>>;

/** A call that the model made, as a request repeats it. */
export interface WireCall {
  id: string;
  tool: string;
  input: unknown;
}

/** One text in a request that is on its way to the model. */
export interface WireText {
  readonly text: string;
  /** If it is a tool's result: the call that it answers. */
  readonly answers?: WireCall;
  /** Puts another text in its place in the request. */
  replace(text: string): void;
}

/** Where one provider's API keeps text in its JSON requests. */
export interface WireFormat {
  /** The top-level field that lists the conversation so far. `textsIn` may be given only its new items. */
  readonly history: string;
  /**
   * Every text in `body`, also in fields that are not known. Left out is only what must arrive byte for byte: ids,
   * media and encrypted reasoning. It throws if `body` is not of this format. `calls` are the session's, by their
   * ids: it adds those that it finds, and looks there for the one that a result answers.
   */
  textsIn(body: object, calls: Map<string, WireCall>): WireText[];
  /** The JSON with which the API refuses a request, so that the harness shows `message`. */
  error(message: string): unknown;
}

export interface Provider {
  /** Its base URL. */
  url: string;
  /** Another one for some requests, where that depends on how the user has signed in. */
  urlFor?(headers: RequestHeaders): string | undefined;
}

/** How a harness is put behind the masking proxy. */
export interface Proxying {
  readonly format: WireFormat;
  /** For each encoding in which it may compress a request, what undoes that. */
  readonly decoders?: Readonly<Record<string, (body: Uint8Array) => Uint8Array>>;
  /**
   * How to start it with the user's `args` in `cwd`, so that each provider is reached at the base URL that `route`
   * gives for it. The proxy forwards to no other. It throws if these settings would go round the proxy.
   */
  launch(given: { args: string[]; env: Env; cwd: string }, route: (provider: Provider) => string): ProxiedLaunch;
  /** The id by which its hooks know the session that makes a request. */
  sessionOf(headers: RequestHeaders): string | undefined;
  /** What a call does, so that its result is screened for the secret files that it shows. `calls` are the session's. */
  actionOf(call: WireCall, calls: readonly WireCall[]): Action | undefined;
}

export interface ProxiedLaunch extends Launch {
  /** The folder that it will work in, if its arguments name another than the one that it is started in. */
  project?: string;
  /** The user's argument that keeps carryon's hooks from running, if there is one. */
  hooksOffBy?: string;
}
