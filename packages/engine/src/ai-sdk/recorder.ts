import { type Draft, describeError, type Event, type Outcome, type Usage } from '@carryon/core';
import type { Carryon } from '../api/carryon.ts';
import type { Channel } from './channel.ts';
import { digest } from './digest.ts';
import type { Call } from './types.ts';

export const HARNESS = 'ai-sdk';

/** How far back a resumed session looks for calls that still wait for their results. */
const EVENTS_REVIEWED = 200;
/** The digits of a call's id that come from the provider's id. The rest count the step, as some providers repeat theirs. */
const CALL_DIGITS = 12;

/** What the model gave in one step. */
export interface Step {
  text: string;
  calls: Call[];
  usage?: Usage;
  /** Why it did not finish. */
  cutShort?: { topic: 'interruption' | 'error'; text: string };
}

/** Archives a session that has no transcript. If the store fails, the user is told once and the events wait. */
export class Recorder {
  #steps = 0;
  readonly #prompts = new Set<string>();
  /** The ids of calls that have no result yet, by their first digits. */
  readonly #open = new Map<string, string>();
  readonly #waiting: Event[] = [];
  #saving = Promise.resolve();
  #hasFailed = false;

  constructor(
    private readonly carryon: Carryon,
    private readonly channel: Channel,
  ) {}

  /** Goes on from what is stored. Gives the batons that the session had, or undefined if it is a new one. */
  async resume(): Promise<string[] | undefined> {
    const { id } = this.channel.session;
    return this.#withStore(async () => {
      const { store } = await this.carryon.history.archive();
      const session = await store.session(id);
      if (!session) return undefined;
      this.#steps = session.events;
      for (const event of await store.events(id, { before: session.events + 1, limit: EVENTS_REVIEWED })) {
        if (event.kind === 'call') this.#open.set(event.id.slice(0, CALL_DIGITS), event.id);
        if (event.kind === 'result') this.#open.delete(event.call.slice(0, CALL_DIGITS));
      }
      return (await store.receipts({ to: id })).map(({ text }) => text).reverse();
    });
  }

  /** False for a prompt that is sent again before the model has said anything, as in a retry. */
  isNew(prompt: string): boolean {
    return !this.#prompts.has(this.#id('prompt', prompt));
  }

  prompt(typed: string, masked: string): Promise<void> {
    this.#prompts.add(this.#id('prompt', typed));
    return this.#add([[this.#id('prompt', masked), { kind: 'prompt', text: masked }]]);
  }

  step({ text, calls, usage, cutShort }: Step): Promise<void> {
    if (text.trim() || calls.length > 0) this.#steps++;
    const drafts: [string, Draft][] = text.trim() ? [[this.#id('reply'), { kind: 'reply', text, usage }]] : [];
    for (const call of calls) {
      const key = this.#keyOf(call.id);
      const id = key + (this.#steps % 0x10000).toString(16).padStart(4, '0');
      const { tool, input } = call;
      const action = this.channel.actionOf(call);
      this.#open.set(key, id);
      drafts.push([id, { kind: 'call', tool, input, action, usage: drafts.length === 0 ? usage : undefined }]);
    }
    if (cutShort) drafts.push([this.#id('notice', cutShort.topic), { kind: 'notice', ...cutShort }]);
    return this.#add(drafts);
  }

  isOpen(callId: string): boolean {
    return this.#open.has(this.#keyOf(callId));
  }

  /** Only the first result of a call that is on record counts. `value` is masked already. */
  async result({ id, tool }: Call, outcome: Outcome, value: unknown): Promise<void> {
    const call = this.#open.get(this.#keyOf(id));
    if (!call) return;
    this.#open.delete(this.#keyOf(id));
    await this.#add([[digest(call, 'result'), { kind: 'result', call, tool, outcome, text: readable(value) }]]);
  }

  /** Stores whatever is waiting, in order. */
  save(): Promise<void> {
    this.#saving = this.#saving.then(() =>
      this.#withStore(async () => {
        const events = [...this.#waiting];
        if (events.length === 0) return;
        const { id, cwd } = this.channel.session;
        const { project, worktree } = await this.carryon.place();
        await (await this.carryon.history.archive()).add({ id, cwd, harness: HARNESS, project, worktree }, events);
        this.#waiting.splice(0, events.length);
      }),
    );
    return this.#saving;
  }

  /** Has the next session start with this one's whole baton, whatever it is then asked. */
  async handOff(): Promise<void> {
    const { id } = this.channel.session;
    await this.save();
    await this.#withStore(async () => {
      const { store } = await this.carryon.history.archive();
      if (await store.session(id)) await this.carryon.handoffs.write({ session: id, share: false });
    });
  }

  #id(...identity: string[]): string {
    return digest(this.channel.session.id, this.#steps, ...identity);
  }

  #keyOf(callId: string): string {
    return digest(this.channel.session.id, callId).slice(0, CALL_DIGITS);
  }

  #add(drafts: [id: string, draft: Draft][]): Promise<void> {
    const at = new Date().toISOString();
    this.#waiting.push(...drafts.map(([id, draft]) => ({ ...draft, id, at })));
    return this.save();
  }

  async #withStore<T>(use: () => Promise<T>): Promise<T | undefined> {
    try {
      return await use();
    } catch (error) {
      if (!this.#hasFailed) this.channel.tell(`Work is not being saved. ${describeError(error)}`);
      this.#hasFailed = true;
      return undefined;
    }
  }
}

/** A tool's output with its lines as they are, where errors and test results can be told. */
function readable(value: unknown): string {
  if (typeof value === 'string') return value;
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return JSON.stringify(value) ?? '';
  return Object.entries(value)
    .map(
      ([name, each]) =>
        `${name}:${typeof each === 'string' ? '\n' : ' '}${typeof each === 'string' ? each : JSON.stringify(each)}`,
    )
    .join('\n');
}
