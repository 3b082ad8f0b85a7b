import type { Effect, HostSession, Recall, Run, SessionEvent } from '@carryon/core';

/** The harness process that an event comes from. */
export type Host = Pick<Run, 'harness' | 'mode' | 'process' | 'terminal'> & {
  /** False if its adapter cannot add text to a session. */
  canInject?: boolean;
  /** The most text that one of its answers can add. */
  mostInjectedBytes?: number;
  /** As in its `hello`. */
  howToFetch?: string;
  /** As in its `hello`. */
  showsRoutine?: boolean;
};

/** The first use of some files in a context. */
export interface Touched {
  type: 'touched';
  session: HostSession;
  agent?: string;
  paths: string[];
}

export type Receipt = Pick<Recall, 'agent' | 'occasion' | 'ids' | 'isPrompt'>;

/** A session's events, and what the dispatcher itself asks of the store. */
export type BackgroundEvent =
  | SessionEvent
  | { type: 'save'; session: HostSession; reason: 'checkpoint' | 'request' }
  | Touched
  | { type: 'injected'; session: HostSession; text: string; receipt?: Receipt };

/** The part of the engine that touches the store. It may be slow and it may fail, so it can run in another thread. */
export type Background = (host: Host, event: BackgroundEvent) => Promise<Effect[]>;
