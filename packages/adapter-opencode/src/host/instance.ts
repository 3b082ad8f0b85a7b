import { type Decide, PluginEngine, type Runtime } from '@carryon/adapter-kit/host';
import { type Effect, effectOf, type HostEvent } from '@carryon/core/client';
import { Standby } from '@carryon/shield/screen';
import { GAUGE_COMMAND } from '../conventions.ts';
import { HEADLESS, PLUGIN } from '../declarations.ts';
import type { Client, Config, PluginInput, Toast } from './api.ts';
import { Conversation } from './conversation.ts';

const TOAST_MS = 10_000;
const READING_MS = 3000;
/** What to do about a failed turn, such as at a usage limit, must still be there when the user looks. */
const FAILURE_TOAST_MS = 600_000;

const asLines = (notices: string[]) => notices.map((text) => `carryon: ${text}`).join('\n');

export interface OpencodeRuntime extends Runtime {
  /** This is `opencode run`. */
  isHeadless: boolean;
  /** The folder of the plugin's skills. */
  skills: string;
}

/** The plugin in one project's folder. opencode makes one for all of that folder's sessions. */
export class Instance {
  readonly client: Client;
  readonly cwd: string;
  readonly engine: PluginEngine;
  config: Config = {};
  /** Those that the engine has heard the start of, and not the end. The one that was last typed in comes last. */
  readonly open = new Set<Conversation>();
  /** Notices from while opencode was starting, and could show none. */
  readonly untold: string[] = [];
  readonly #conversations = new Map<string, Promise<Conversation>>();
  /** Routine notices that have not been shown yet. */
  readonly #news: string[] = [];
  #last: { toast: Toast; at: number } | undefined;

  constructor(
    { client, directory }: PluginInput,
    readonly runtime: OpencodeRuntime,
  ) {
    this.client = client;
    this.cwd = directory;
    const hello = { ...(runtime.isHeadless ? HEADLESS : PLUGIN), pid: runtime.pid, cwd: directory };
    this.engine = new PluginEngine(runtime.transport(runtime.env), hello, new Standby());
  }

  conversation(id: string): Promise<Conversation> {
    const conversation = this.known(id) ?? this.#meet(id);
    this.#conversations.set(id, conversation);
    return conversation;
  }

  /** Undefined for a session that no hook has run for. */
  known(id: string): Promise<Conversation> | undefined {
    return this.#conversations.get(id);
  }

  async #meet(id: string): Promise<Conversation> {
    // A session that cannot be looked up must still be masked for.
    const found = await this.client.session.get({ path: { id }, throwOnError: true }).catch(() => undefined);
    const { parentID, time } = found?.data ?? {};
    return new Conversation(this, id, time?.created ?? 0, parentID ? await this.conversation(parentID) : undefined);
  }

  /** The effects of an event, with its notices and its gauge already shown. */
  readonly dispatch: Decide = async (event) => {
    const effects = await this.engine.dispatch(event);
    this.#showNotices(event, effects);
    const gauge = effectOf(effects, 'gauge');
    if (gauge && 'session' in event) {
      const command = GAUGE_COMMAND + JSON.stringify([event.session.id, gauge]);
      this.client.tui.publish({ body: { type: 'tui.command.execute', properties: { command } } }).catch(() => {});
    }
    return effects;
  };

  /** A toast takes the place of the one before it, so the notices of one event share one. */
  #showNotices(event: HostEvent, effects: Effect[]): void {
    const warnings = this.untold.splice(0);
    for (const effect of effects)
      if (effect.type === 'notify') (effect.routine ? this.#news : warnings).push(effect.text);
    const hasFailed = event.type === 'request-failed' || (event.type === 'turn-end' && event.outcome === 'failed');
    if (warnings.length > 0) this.tell(asLines(warnings), hasFailed ? FAILURE_TOAST_MS : TOAST_MS);
    // opencode draws a new session's messages over a toast that is already there, so news waits for the turn to get going.
    if (this.#news.length > 0 && (event.type === 'tool-result' || event.type === 'turn-end'))
      this.#mention(asLines(this.#news.splice(0)));
  }

  /** Does work that must not fail open. If it cannot be done this throws, and opencode then sends nothing. */
  async closed<T>(work: (decide: Decide) => Promise<T>): Promise<T> {
    try {
      return await this.engine.failingClosed(work, this.dispatch);
    } catch (error) {
      this.tell(`carryon: Some text could not be masked, so it was held back from the model. (${error})`);
      throw new Error('carryon withheld this, as it could not be masked.');
    }
  }

  tell(message: string, duration = TOAST_MS): void {
    if (this.runtime.isHeadless) this.runtime.log(message);
    else this.#toast({ message, variant: 'warning', duration });
  }

  /** Routine news must not take away a toast that the user has had no time to read, so it is added to that. */
  #mention(message: string): void {
    const { toast, at = 0 } = this.#last ?? {};
    if (toast && Date.now() - at < READING_MS) this.#toast({ ...toast, message: `${toast.message}\n${message}` });
    else this.#toast({ message, variant: 'info', duration: TOAST_MS });
  }

  #toast(toast: Toast): void {
    this.#last = { toast, at: Date.now() };
    this.client.tui.showToast({ body: toast }).catch(() => {});
  }
}
