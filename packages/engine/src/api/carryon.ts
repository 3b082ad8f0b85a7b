import { resolve } from 'node:path';
import {
  type CarryonError,
  type Effect,
  type Hello,
  type HostEvent,
  type Place,
  PROTOCOL_VERSION,
} from '@carryon/core';
import type { Dispatcher } from '../pipeline/dispatcher.ts';
import { oneAtATime } from '../pipeline/one-at-a-time.ts';
import type { Background } from '../services/events.ts';
import type { Status } from '../status/status.ts';
import type { Summary } from '../status/summary.ts';
import { type Home, isDisabled } from '../system/home.ts';
import { Log, type LogEntry } from '../system/log.ts';
import { isRefusedWrite } from '../system/sandbox.ts';
import type { AutopilotApi } from './autopilot.ts';
import { Context } from './context.ts';
import type { DataApi } from './data.ts';
import type { ForgetApi } from './forget.ts';
import type { GaugeApi } from './gauge.ts';
import type { HandoffsApi } from './handoffs.ts';
import type { HarnessesApi } from './harnesses.ts';
import type { HistoryApi } from './history.ts';
import type { LogFilter } from './log.ts';
import type { ModelApi } from './model.ts';
import type { NotesApi } from './notes.ts';
import { type AllAsync, onFirstCall } from './on-first-call.ts';
import { type CarryonOptions, checkCarryonOptions } from './options.ts';
import type { PlansApi } from './plans.ts';
import type { ProxyApi } from './proxy.ts';
import { Resources } from './resources.ts';
import type { SemanticApi } from './semantic.ts';
import type { SettingsApi } from './settings.ts';
import type { ShieldApi } from './shield.ts';
import type { TeamApi } from './team.ts';
import type { ToolsApi } from './tools.ts';

/** One harness process, as the engine hears from it. */
export interface Attachment {
  /** Answers an event with what the harness should do. It rejects only if the shield fails. */
  dispatch(event: HostEvent): Promise<Effect[]>;
}

/** All that carryon can do, for one folder. */
export interface Carryon {
  readonly home: Home;
  /** The folder that it is for. */
  readonly cwd: string;
  /** Whether CARRYON_DISABLE=1 has turned carryon off, so that `connect` answers nothing. */
  readonly isDisabled: boolean;

  /** Past sessions: search them, and ask them why, how and what fixed an error. */
  readonly history: HistoryApi;
  /** Setting up search by meaning. */
  readonly semantic: SemanticApi;
  /** Where a session's work stands, for the one that carries it on. */
  readonly handoffs: HandoffsApi;
  /** Notes, docs and decision records that outlive sessions. */
  readonly notes: NotesApi;
  readonly plans: PlansApi;
  /** What calls a model: autonote and distill, and the ledger of their calls. */
  readonly model: ModelApi;
  readonly shield: ShieldApi;
  /** Puts a harness behind a proxy that masks every request. */
  readonly proxy: ProxyApi;
  /** How full and how healthy a session's context is. */
  readonly gauge: GaugeApi;
  /** Which harnesses are known, and installing carryon in them. */
  readonly harnesses: HarnessesApi;
  /** Unattended runs, and the guards. */
  readonly autopilot: AutopilotApi;
  /** Reading transcripts, importing, backups and repairs. */
  readonly data: DataApi;
  readonly forget: ForgetApi;
  readonly team: TeamApi;
  readonly settings: SettingsApi;
  /** The tools that an agent is given. */
  readonly tools: ToolsApi;

  /** What is installed, what has been captured and delivered, and what the jobs have left to do. */
  status(): Promise<Status>;
  /** Where things stand in this folder, in short. It changes nothing, and tells of what is broken in `problems`. */
  summary(): Promise<Summary>;
  /** The engine's log, masked: sessions' starts and ends, refusals, and all that went wrong. */
  log(filter?: LogFilter): Promise<LogEntry[]>;
  /** Puts a fault of the program's own in that log. It is done at once, so it serves a process that is crashing. */
  logCrash(error: unknown): void;
  /** The session that this process was started from, by the agent or by the user. */
  currentSession(): Promise<string | undefined>;
  /** If an agent has started this process in a sandbox: the error with which every call that writes will fail. */
  sandbox(): Promise<CarryonError | undefined>;
  /** The project and the worktree that this is for. */
  place(): Promise<Place>;
  /** The same without opening the store, which may know the project by another id. */
  locate(): Promise<Place>;
  /** The same carryon for another folder or place. They share all that is open, and either closes both. */
  in(where: string | Place): Carryon;
  /** Attaches a live harness. `cwd` is by default this carryon's folder. */
  connect(hello: Omit<Hello, 'protocol' | 'cwd'> & Partial<Hello>): Attachment;
  /** The store's side of every attachment, for `answerInThread`. */
  readonly background: Background;
  /** Lets the calls that are running finish, stops the jobs, and closes the store and every connection. */
  close(): Promise<void>;
}

/** Makes a carryon. It opens nothing, and loads little, until a call needs that. */
export function createCarryon(options: CarryonOptions): Carryon {
  checkCarryonOptions(options);
  const resources = new Resources(options);
  return carryonFor(new Context(resources, resolve(options.cwd ?? '.')), backgroundOf(resources));
}

function carryonFor(context: Context, background: Background): Carryon {
  const { resources } = context;
  const run = <T>(call: () => Promise<T>) =>
    resources.run(call).catch(async (error: unknown) => {
      throw (isRefusedWrite(error) && (await context.sandbox(error))) || error;
    });
  const part = <T extends AllAsync<T>>(load: () => Promise<new (context: Context) => T>) =>
    onFirstCall(async () => new (await load())(context), run);
  return {
    home: resources.home,
    cwd: context.cwd,
    isDisabled: isDisabled(resources.env),
    history: part(async () => (await import('./history.ts')).HistoryApi),
    semantic: part(async () => (await import('./semantic.ts')).SemanticApi),
    handoffs: part(async () => (await import('./handoffs.ts')).HandoffsApi),
    notes: part(async () => (await import('./notes.ts')).NotesApi),
    plans: part(async () => (await import('./plans.ts')).PlansApi),
    model: part(async () => (await import('./model.ts')).ModelApi),
    shield: part(async () => (await import('./shield.ts')).ShieldApi),
    proxy: part(async () => (await import('./proxy.ts')).ProxyApi),
    autopilot: part(async () => (await import('./autopilot.ts')).AutopilotApi),
    gauge: part(async () => (await import('./gauge.ts')).GaugeApi),
    harnesses: part(async () => (await import('./harnesses.ts')).HarnessesApi),
    data: part(async () => (await import('./data.ts')).DataApi),
    forget: part(async () => (await import('./forget.ts')).ForgetApi),
    team: part(async () => (await import('./team.ts')).TeamApi),
    settings: part(async () => (await import('./settings.ts')).SettingsApi),
    tools: part(async () => (await import('./tools.ts')).ToolsApi),
    status: () =>
      run(async () => {
        const { services, place } = await context.open();
        return (await import('../status/status.ts')).gatherStatus(services, place);
      }),
    summary: () => run(async () => (await import('./summary.ts')).summaryOf(context)),
    log: async (filter = {}) => (await import('./log.ts')).logEntries(context, filter),
    logCrash: (error) => new Log(resources.home, 'engine').crash(error),
    currentSession: () => context.currentSession(),
    sandbox: () => context.sandbox(),
    place: () => run(async () => (await context.open()).place),
    locate: () => context.locate(),
    in: (where) =>
      carryonFor(
        typeof where === 'string'
          ? new Context(resources, resolve(context.cwd, where))
          : new Context(resources, where.worktree, where),
        background,
      ),
    connect: (hello) => attach(resources, { protocol: PROTOCOL_VERSION, cwd: context.cwd, ...hello }, background),
    background,
    async close() {
      await resources.close();
    },
  };
}

/** If the store cannot be opened, the next event tries again. */
function backgroundOf(resources: Resources): Background {
  const { endsWithEvent = false } = resources.options;
  const inTurn = oneAtATime(async (host, event) => {
    const { answerFromStore } = await import('../pipeline/background.ts');
    const { services } = await resources.open();
    const isEnding = endsWithEvent || (event.type === 'end' && event.reason !== 'clear');
    try {
      return await answerFromStore(services, host, event, { isEnding });
    } finally {
      // A question that the server never answered would keep this process alive.
      if (endsWithEvent) await services.team.close();
    }
  });
  return (host, event) => resources.run(() => inTurn(host, event));
}

function attach({ env, shields, options }: Resources, hello: Hello, own: Background): Attachment {
  if (isDisabled(env)) return { dispatch: async () => [] };
  const { background = own, endsWithEvent } = options;
  const dispatcher: Promise<Dispatcher> = import('../pipeline/dispatcher.ts').then(
    ({ Dispatcher }) => new Dispatcher(hello, { shields, background, outlivesHooks: !endsWithEvent }),
  );
  return { dispatch: async (event) => (await dispatcher).dispatch(event) };
}
