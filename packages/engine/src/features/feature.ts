import type { Effect, Hello, HostEvent, HostEventOf, Place, Run, Worktree } from '@carryon/core';
import type * as z from 'zod';
import type { Line } from '../archive/quoting.ts';
import type { ProjectShield } from '../secrets/project-shield.ts';
import type { Shields } from '../secrets/shields.ts';
import type { BackgroundEvent, Host } from '../services/events.ts';
import type { Job } from '../services/jobs.ts';
import type { Services } from '../services/services.ts';
import type { Marks } from '../system/marks.ts';

/**
 * One thing that carryon does in a session. An event passes every feature's `screen`, then the features' stored parts,
 * then every `decide`, and last every `finish`. Only the stored parts may touch the store.
 *
 * `State` is what the feature keeps for one harness process.
 */
export interface Feature<State = unknown> {
  /** As a sentence would begin with it, to say that it is not working. */
  title: string;
  /** `open`: the user is told once, and the session goes on. `closed`: the event is rejected, unless `ifRejected` answers it. */
  fails: 'open' | 'closed';
  attach(connection: Connection): State;
  screen?(state: State, exchange: Exchange): void;
  decide?(state: State, exchange: Exchange): Promise<void>;
  finish?(state: State, exchange: Exchange): void;
  /** The answer to an event on which a feature failed closed, if that must not be left to the adapter. */
  ifRejected?(state: State, event: HostEvent): Effect | undefined;
  /** Its `/carryon:` commands, by name. */
  commands?: Record<string, Command<State>>;
  /** Its tools for the agent. This and `stored` are loaded when first needed, and in the thread that needs them. */
  tools?(): Promise<Tool<State>[]>;
  stored?(): Promise<StoredPart>;
}

/** One harness process. */
export interface Connection {
  hello: Hello;
  host: Host;
  shields: Shields;
  marks: Marks;
  /** The scope for marks that last as long as the harness's process. */
  processScope: string;
  /** What this process lasts for: one event, a series of hooks that began without it, or all of the harness's run. */
  lifetime: 'event' | 'hooks' | 'harness';
  /** Passes an event to the features' stored parts. */
  background(event: BackgroundEvent): Promise<Effect[]>;
}

/** One event on its way through the features. */
export interface Exchange<Event extends HostEvent = HostEvent> {
  /** Masked, once the shield has screened it. */
  event: Event;
  shield: ProjectShield;
  /** The answer so far. */
  effects: Effect[];
  /** What has gone wrong, and is to be told once. */
  problems: unknown[];
  /** Set once the event has been refused. Nothing is stored or looked up for it after that. */
  isRefused: boolean;
  /** Set while autopilot is at work, with nobody watching. */
  isUnattended: boolean;
  /** Set if this event ends a turn after which no other feature may start one. */
  isPaused: boolean;
  /** Set if calls must be refused for as long as the engine is down. */
  isGuarded: boolean;
}

/** A command with neither function is a skill, which the agent carries out. */
export interface Command<State = unknown> {
  /** Its line in `/carryon:help`. */
  help: string;
  /** Its stored part runs even in a project that is excluded from the archive. */
  ignoresExclusion?: boolean;
  decide?(state: State, event: HostEventOf<'command'>, shield: ProjectShield): Promise<Effect[]>;
  stored?(services: Services, event: HostEventOf<'command'>): Promise<Effect[]>;
}

interface ToolHeading<Input> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /** It changes nothing. */
  readOnly?: boolean;
  /** A harness that can may leave its definition out of requests until the agent looks for it. */
  deferred?: boolean;
}

/** A tool that uses the store. It answers with lines of history, or with a text that is ready to go. */
export interface StoredTool<Input = unknown> extends ToolHeading<Input> {
  stored(input: Input, call: ToolCall): Promise<Line[] | string>;
  /** Its answer says itself what was rejected, and what a server did not give. */
  hasOwnWarnings?: boolean;
}

/** A tool that needs no store, and is offered only to adapters that can carry out the effect that it `needs`. */
export interface DirectTool<State> extends ToolHeading<unknown> {
  needs: Effect['type'];
  answer(state: State, event: HostEventOf<'run-tool'>): Promise<Effect[]>;
}

export type Tool<State = unknown> = StoredTool | DirectTool<State>;

/** Who is asking. An agent sees only its own project, unless the user has said `all`. */
export interface Caller {
  cwd: string;
  sessionId?: string;
  all?: boolean;
}

export interface ToolCall extends Caller {
  /** Its archive also holds what the team's server has. */
  services: Services;
  place: Place;
  project: string | undefined;
}

/** What one feature tells the others of, as none may import another. */
export type FeatureEvent =
  /** A session is over, whether it ended or was found to have crashed. */
  | { type: 'session-over'; run: Run }
  /** A context is starting, and `room` bytes can still be put into it. */
  | { type: 'new-context'; start: HostEventOf<'start'>; room: number };

export type StoredEvent = BackgroundEvent | FeatureEvent;

export interface StoredContext {
  services: Services;
  host: Host;
  place: Worktree;
  /** What earlier features have answered. */
  effects: readonly Effect[];
  /** Passes an event to every feature, and gives their answers. */
  announce(event: FeatureEvent): Promise<Effect[]>;
}

export type Handler<Type extends StoredEvent['type']> = (
  event: Extract<StoredEvent, { type: Type }>,
  context: StoredContext,
) => Promise<Effect[]> | Promise<void>;

/** The part of a feature that touches the store. It is not run for a project that is excluded from the archive. */
export interface StoredPart {
  on?: { [Type in StoredEvent['type']]?: Handler<Type> };
  jobs?: Job[];
}

/** Whether an event's answer can add text for the model, and a line for the user. */
export const canSpeak = ({ type }: HostEvent) => ['start', 'prompt', 'command', 'tool-result'].includes(type);

/** Has each text that `effects` inject put on record, without waiting for that. Stored parts leave their own receipts. */
export function withReceipts({ background }: Connection, event: HostEvent, effects: Effect[]): Effect[] {
  for (const effect of effects) {
    // A broken store is reported at the end of the turn.
    if (effect.type === 'inject' && 'session' in event)
      background({ type: 'injected', session: event.session, text: effect.text }).catch(() => {});
  }
  return effects;
}
