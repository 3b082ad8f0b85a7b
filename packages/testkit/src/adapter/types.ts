import type { Declaration, Transport } from '@carryon/core/client';

/**
 * What the harness gave its hooks at each moment of one session, as JSON. The suite plays them in various orders,
 * always after `start`, and puts text of its own in place of the markers `<<TYPED>>`, `<<INPUT>>` and `<<OUTPUT>>`.
 */
export interface Recordings<Payload> {
  /** A new session begins. */
  start: Payload[];
  /** The user types `<<TYPED>>`, and it goes to the model. */
  prompt: Payload[];
  /** The model calls a tool that runs a command or writes a file, with `<<INPUT>>`, and it answers `<<OUTPUT>>`. */
  tool: Payload[];
  /** A tool fails with `<<OUTPUT>>`. */
  failure: Payload[];
  turnEnd: Payload[];
  /** Before and after, if the harness compacts. */
  compaction?: Payload[];
  /** The user types `/carryon:status <<TYPED>>`. An adapter that declares `reply` needs it. */
  command?: Payload[];
  /** The user leaves the session, or clears it. */
  end: Payload[];
}

/** What lies around a harness. The stand-in for the harness reports here what the real one would do. */
export interface Surroundings {
  /** Leads to the scripted engine, in place of `carryon serve`. */
  engine: Transport<unknown>;
  /** Something, of any JSON shape, enters the model's context. */
  toModel(value: unknown): void;
  /** Something is shown or drawn for the user. */
  toUser(value: unknown): void;
  /** A tool is run with this input. */
  toTool(input: unknown): void;
  /** The user is asked, and agrees or not. */
  askUser(question: string): boolean;
  /** The context is emptied, for a new session. */
  clear(): void;
  /** The model is offered a tool. `call` makes the harness run it, and report its result with `toModel`. */
  offerTool(name: string, call: (input: object) => Promise<void>): void;
}

export interface AdapterUnderTest<Payload> {
  declaration: Declaration;
  recordings: Recordings<Payload>;
  /**
   * Loads the adapter afresh into a stand-in for its harness. Returns a function that gives one recording's payloads
   * to the adapter's hooks, and does with their answers what the harness does.
   */
  attach(surroundings: Surroundings): Promise<(payloads: Payload[]) => Promise<void>>;
}
