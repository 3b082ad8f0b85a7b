import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Effect, HostEventOf, HostSession, SessionEvent } from '@carryon/core';
import { judgeRun, textsIn } from '@carryon/core/internal';
import type { MemorySettings } from '../../config/settings/memory.ts';
import type { BackgroundEvent, Receipt } from '../../services/events.ts';
import type { Connection } from '../feature.ts';

/** How long after a look-up began a result may still be held for it. A file's begins with the call, and runs beside it. */
const PATIENCE_MS = { file: 20, failure: 250 };
/** For a hook's look-up that has to open the store first. A process that ends with its event has no later chance. */
const COLD_PATIENCE_MS = 1000;

type ToolEvent = HostEventOf<'tool-call' | 'tool-result'>;

/** What a look-up has found. It may never be delivered, so its receipt is still to be left. */
export interface Hint {
  type: 'inject';
  text: string;
  receipt: Receipt;
}

const isHint = (effect: Effect): effect is Hint => 'receipt' in effect;

interface LookUp {
  /** The session and the subagent that it is for. */
  audience: string;
  until: number;
  done: Promise<unknown>;
  effects?: Effect[];
}

/** What a command printed, whatever shape the harness gives it. */
export function outputOf({ value }: HostEventOf<'tool-result'>): string {
  return textsIn(value)
    .flatMap(([name, text]) => (/^(?:|stdout|stderr|output|text|content)$/.test(name) ? text : []))
    .join('\n');
}

function hasFailed(event: ToolEvent): boolean {
  if (event.type !== 'tool-result' || event.action?.type !== 'command') return false;
  // A pipe hides a failure from the exit status.
  return (
    event.outcome === 'error' || judgeRun(event.action.command, event.outcome, outputOf(event)).result === 'failed'
  );
}

/**
 * Has the background look for what is worth saying about a file or a failure, and keeps the agent from waiting for it.
 * What is not ready when a result goes out goes with the next one.
 */
export class LookUps {
  #pending: LookUp[] = [];

  #isWarm: boolean;

  constructor(readonly connection: Connection) {
    this.#isWarm = connection.lifetime === 'harness';
  }

  /** Begins any look-up that `event` calls for, and gives what has been found so far if the event can carry it. */
  async effects(event: SessionEvent, settings: MemorySettings): Promise<Effect[]> {
    const { session } = event;
    const agent = ('agent' in event && event.agent) || undefined;
    const audience = `${session.id} ${agent ?? ''}`;
    if (event.type === 'start') this.#pending = [];
    if (event.type === 'agent-end')
      this.#pending = this.#pending.filter((each) => each.audience !== `${session.id} ${event.id}`);
    if (event.type === 'tool-result' || (event.type === 'tool-call' && this.connection.lifetime !== 'event')) {
      const paths = settings.fileHints ? this.#firstTouched(event) : [];
      if (paths.length > 0) this.#begin({ type: 'touched', session, agent, paths }, audience, PATIENCE_MS.file);
      if ((settings.knownFixes || settings.workingCommands) && hasFailed(event))
        this.#begin(event, audience, PATIENCE_MS.failure);
    }
    if (event.type !== 'tool-result' && event.type !== 'prompt') return [];
    const own = this.#pending.filter((each) => each.audience === audience);
    for (const lookUp of own) await patiently(lookUp);
    // Of results that come together, the first takes it.
    const ready = own.filter((each) => each.effects && this.#pending.includes(each));
    this.#pending = this.#pending.filter((each) => !ready.includes(each));
    const effects = ready.flatMap((each) => each.effects ?? []);
    const delivered = effects.map((effect) => (isHint(effect) ? this.#deliver(effect, session, agent) : [effect]));
    return (await Promise.all(delivered)).flat();
  }

  async #deliver({ text, receipt }: Hint, session: HostSession, agent?: string): Promise<Effect[]> {
    // Look-ups that ran before either had a receipt may have found the same.
    const fresh = receipt.ids.filter((id) => this.connection.marks.setIfNew(session.id, `told ${agent ?? ''} ${id}`));
    if (fresh.length === 0) return [];
    const left = this.connection
      .background({ type: 'injected', session, text, receipt: { ...receipt, agent } })
      .catch(() => {});
    if (this.connection.lifetime === 'event') await left;
    return [{ type: 'inject', text }];
  }

  #firstTouched({ session, action, agent = '' }: ToolEvent): string[] {
    const paths = action && 'paths' in action ? action.paths : [];
    return paths
      .map((path) => resolve(session.cwd, path))
      .filter((path) => this.connection.marks.setIfNew(session.id, `file ${agent} ${path}`));
  }

  #begin(event: BackgroundEvent, audience: string, patience: number): void {
    const lookUp: LookUp = {
      audience,
      until: performance.now() + (this.#isWarm ? patience : COLD_PATIENCE_MS),
      // A broken store is reported at the end of the turn.
      done: this.connection
        .background(event)
        .catch(() => [])
        .then((effects) => Object.assign(lookUp, { effects })),
    };
    this.#pending.push(lookUp);
    this.#isWarm = this.connection.lifetime !== 'event';
  }
}

async function patiently({ done, until, effects }: LookUp): Promise<void> {
  const left = until - performance.now();
  if (effects || left <= 0) return;
  const timer = new AbortController();
  await Promise.race([done, sleep(left, undefined, { signal: timer.signal }).catch(() => {})]);
  timer.abort();
}
