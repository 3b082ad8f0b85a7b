import { type Decide, MaskedOnce, PluginEngine, type Runtime } from '@carryon/adapter-kit/host';
import { type Effect, effectOf, type HostEvent, type HostSession } from '@carryon/core/client';
import { Standby } from '@carryon/shield/screen';
import { sessionId } from '../conventions.ts';
import { EXTENSION, HEADLESS } from '../declarations.ts';
import type { AgentSession, Api, Context, ToolEvent } from './api.ts';
import { userEnvironment } from './environment.ts';
import { Execution } from './execution.ts';
import { GaugeLine } from './gauge-line.ts';

/** What the conversations in one omp process share. */
export class Shared {
  readonly engines = new Map<string, PluginEngine>();
  readonly execution = new Execution();
  /** The conversation that a subagent which starts now works for. */
  main: Conversation | undefined;

  constructor(readonly runtime: Runtime) {}
}

/** What the extension knows of one agent between events. omp makes an extension anew for each subagent. */
export class Conversation {
  /** The last session that the engine was told has started. */
  started: HostSession | undefined;
  /** Text for the model, to go with the next prompt or tool result. */
  pending: string[] = [];
  /** A prompt that is on its way from us, and that nobody typed. */
  ownPrompt: string | undefined;
  /** What was decided as the last turn stopped, until the next one begins. */
  afterTurn: Effect[] | undefined;
  /** The next turn is one that omp starts by itself. */
  isContinuing = false;
  /** A turn has ended, and none follows by itself. */
  isSettled = false;
  /** Subagents that were last seen running in the background. */
  background: string[] = [];
  /** Each call that has no result yet: its input as the model gave it, and whether another tool made it. */
  readonly calls = new Map<string, { input: ToolEvent['input']; isNested: boolean }>();
  readonly messages = new MaskedOnce();
  readonly systemPrompt = new MaskedOnce();
  readonly requestParts = new MaskedOnce();
  readonly gauge = new GaugeLine();
  /** Set in a subagent. */
  readonly parent: Conversation | undefined;
  readonly #unshown: Extract<Effect, { type: 'notify' }>[] = [];
  #changes: Promise<unknown> = Promise.resolve();

  constructor(
    readonly api: Api,
    readonly shared: Shared,
    /** The one that came with the latest event. */
    public context: Context,
  ) {
    const isSubagent = context.sessionManager.getBranch().some(({ type }) => type === 'session_init');
    this.parent = isSubagent ? shared.main : undefined;
    if (!this.parent) shared.main = this;
  }

  /** The subagent's id, if this is one. */
  get agent(): string | undefined {
    return this.parent && this.context.sessionManager.getSessionId();
  }

  /** The session that events belong to. */
  get session(): HostSession {
    return this.parent?.session ?? this.started ?? this.presentSession();
  }

  /** The session that omp is in now, which the engine may not have heard of. */
  presentSession(): HostSession {
    const { sessionManager, cwd, hasUI } = this.context;
    const boundary = sessionManager.getBranch().findLast(({ type }) => type === 'reset_boundary');
    const id = sessionId(sessionManager.getSessionId(), boundary?.id);
    return { id, transcript: sessionManager.getSessionFile() ?? '', cwd, attended: hasUI };
  }

  /** For the few things that omp's SDK allows and its extension API does not. */
  agentSession(): AgentSession | undefined {
    const sessions = this.api.pi.AgentRegistry?.global()
      .list()
      .map(({ session }) => session);
    return sessions?.find((session) => session?.sessionManager === this.context.sessionManager) ?? undefined;
  }

  /** Runs changes of session one at a time, since omp does not wait for every handler. */
  inTurn(change: () => Promise<void>): Promise<void> {
    const done = this.#changes.then(change);
    this.#changes = done.catch(() => {});
    return done;
  }

  /** The effects of an event, with its notices and its gauge already shown. */
  readonly dispatch: Decide = async (event: HostEvent): Promise<Effect[]> => {
    const effects = await this.#engine.dispatch(event);
    this.#showNotices(event, effects);
    const gauge = effectOf(effects, 'gauge');
    if (gauge && !this.parent) this.gauge.draw(this.context, gauge);
    return effects;
  };

  #showNotices(event: HostEvent, effects: Effect[]): void {
    const notices = effects.filter((effect) => effect.type === 'notify');
    // omp draws the conversation anew after a compaction, which would wipe them.
    if (event.type === 'start' && event.source === 'compaction' && this.context.hasUI) {
      this.#unshown.push(...notices);
      return;
    }
    if (['prompt', 'command', 'tool-result', 'turn-end'].includes(event.type))
      notices.unshift(...this.#unshown.splice(0));
    for (const { text, routine } of notices) if (!routine) this.tell(`carryon: ${text}`, 'warning');
    // One of these would take the place of the one just before it.
    const news = notices.flatMap(({ text, routine }) => (routine ? `carryon: ${text}` : []));
    if (news.length > 0) this.tell(news.join('\n'), 'info');
  }

  /** Does work that must not fail open, before omp gives up on it after 30 s. If it cannot be done, `withhold` answers. */
  async closed<T>(work: (decide: Decide) => Promise<T>, withhold: () => T): Promise<T> {
    try {
      return await this.#engine.failingClosed(work, this.dispatch);
    } catch (error) {
      const withheld = withhold();
      this.tell(`carryon: Some text could not be masked, so it was held back from the model. (${error})`, 'warning');
      return withheld;
    }
  }

  /** It never throws: that would make omp skip the handler that is masking. */
  tell(text: string, tone: 'info' | 'warning'): void {
    const { hasUI, ui } = (this.parent ?? this).context;
    try {
      if (hasUI) ui.notify(text, tone);
      else this.shared.runtime.log(text);
    } catch {
      // The screen is gone, as it is while omp exits.
    }
  }

  sleep(ms: number): Promise<void> {
    return this.#engine.sleep(ms);
  }

  /** Stops the turn without waiting, which would hang. */
  abort(): void {
    Promise.resolve(this.context.abort()).catch(() => {});
  }

  get #engine(): PluginEngine {
    if (this.parent) return this.parent.#engine;
    const { engines, runtime } = this.shared;
    const { cwd } = this.started ?? this.context;
    const running = engines.get(cwd);
    if (running) return running;
    const { harness, mode, effects, showsRoutine } = this.context.hasUI ? EXTENSION : HEADLESS;
    const hello = { harness, mode, effects, showsRoutine, pid: runtime.pid, cwd: this.context.cwd };
    const engine = new PluginEngine(runtime.transport(userEnvironment(this.api, runtime)), hello, new Standby());
    engines.set(cwd, engine);
    return engine;
  }
}
