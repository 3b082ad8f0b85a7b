import type { HookPayload } from './events.ts';

/** An opaque handle to a child process. */
export type Child = unknown;

/** The part of Claude Code's mod API that carryon uses, typed here because the client publishes no package of types. */
export interface Api {
  plugin: { root: string };
  clock: { sleep(ms: number, options: { signal?: AbortSignal }): Promise<void> };
  /** The client takes only a name that is spelt out in the call. */
  env: {
    get(name: string): Promise<string | undefined>;
    set(name: string, value: string | undefined): Promise<unknown>;
  };
  fs: { exists(path: string): Promise<boolean>; read(path: string): Promise<string> };
  process: {
    /** Only the variables that the client adds for a hook. */
    hookEnv(): Promise<Record<string, string>>;
    open(request: { argv: readonly string[]; env: Record<string, string> }): Promise<{ token: Child }>;
    send(args: { token: Child; text: string }): Promise<void>;
    read(args: { token: Child }): Promise<{ stream: 'stdout' | 'stderr'; text: string } | { exit: unknown }>;
    close(args: { token: Child }): Promise<void>;
  };
  command: { run(run: { command: string }): Promise<unknown> };
  prompt: { submit(prompt: { text: string }): Promise<unknown> };
  session: {
    cwd(): Promise<string>;
    usage(options: { breakdown?: 'summary' }): Promise<{
      context: {
        tokens?: number;
        window: number;
        breakdown?: { model: string; isAutoCompactEnabled: boolean; autoCompactThreshold?: number };
      };
    }>;
  };
  tool: { register(spec: { name: string; description: string }): Promise<{ tool: string }> };
  ui: {
    log(text: string): void;
    invalidate(event: 'ui.render'): void;
    resolve(site: Input<'ui.render'>): Record<'Box' | 'Button' | 'Text', unknown>;
  };
}

export interface ClassicResult {
  additionalContext?: string[];
  block?: string;
  decision?: { behavior: 'deny'; message: string };
}

/** A tool's arguments stand beside these fields. */
export interface ToolCall extends Record<string, unknown> {
  tool: string;
  tool_use_id: string;
  agentId?: string;
}

export interface ToolResult {
  deny?: string;
  result?: unknown;
  /** The result as the model would read it. */
  text?: string;
  isError?: true;
  context?: readonly string[];
}

interface Text {
  text: string | null;
}

/** Each event that carryon hooks, with its input and its result. */
export interface Events {
  classic: [HookPayload, ClassicResult];
  'command.run': [
    { command: string; args: string; origin: { kind: string } },
    { text?: string; isTextDisplayOnly?: true },
  ];
  'http.fetch': [{ url: string; init?: { body?: unknown } }, unknown];
  'prompt.attachment': [Text, Text];
  'prompt.context': [object, { blocks: readonly unknown[] }];
  'prompt.mention': [{ path: string }, { type: string | null; context?: readonly string[] }];
  'prompt.section': [Text, Text];
  'prompt.submit': [{ text: string; origin: { kind: string }; command?: unknown }, { drop?: string }];
  'session.append': [{ door: string; message: { content: unknown } }, unknown];
  'session.start': [object, unknown];
  'tool.call': [ToolCall, ToolResult];
  'tool.check': [{ tool_use_id?: string }, { decision: 'allow' | 'ask' | 'deny'; reason?: string }];
  'turn.complete': [{ agentId?: string; reason: 'answer' | 'aborted' | 'refusal' | 'error' }, unknown];
  'ui.render': [{ props: { bodyColumns: number; isWorking: boolean; hasSurvey: boolean } }, unknown];
  'tool.describe': [{ description: string }, { description: string }];
}

export type Input<Name extends keyof Events> = Events[Name][0];
export type Result<Name extends keyof Events> = Promise<Events[Name][1]>;
/** In a `catch` handler, `called` says whether the failed hook had got this far. If so, this replays its result. */
export type Next<Name extends keyof Events> = ((input: Input<Name>) => Result<Name>) & { called?: boolean };

/** Hooks are middleware: each may change its input, call `next`, and change the result. */
export type Hook<Name extends keyof Events> = ($: Api, input: Input<Name>, next: Next<Name>) => Result<Name>;

export interface On {
  (event: 'ui.render', site: { component: 'AbovePrompt' }, hook: Hook<'ui.render'>): unknown;
  (event: `classic.${string}`, hook: Hook<'classic'>): unknown;
  /** A hook that throws or hangs is skipped, unless it has a `catch` handler to answer for it. */
  <Name extends keyof Events>(event: Name, hook: Hook<Name>): { catch(handler: Hook<Name>): void };
}
