import type { HookPayload } from './events.ts';

/** An opaque handle to a child process. */
export type Child = unknown;

/** The part of Claude Code's mod API that carryon uses, typed here because the client publishes no package of types. */
export interface Api {
  plugin: { root: string };
  clock: { sleep(ms: number, options: { signal: AbortSignal }): Promise<void> };
  env: { set(name: string, value: string | undefined): Promise<unknown> };
  fs: { exists(path: string): Promise<boolean>; read(path: string): Promise<string> };
  process: {
    hookEnv(): Promise<Record<string, string>>;
    open(request: { argv: readonly string[]; env: Record<string, string> }): Promise<{ token: Child }>;
    send(args: { token: Child; text: string }): Promise<void>;
    read(args: { token: Child }): Promise<{ stream: 'stdout' | 'stderr'; text: string } | { exit: unknown }>;
    close(args: { token: Child }): Promise<void>;
  };
  ui: { log(text: string): void };
}

export interface ClassicResult {
  additionalContext?: string[];
}

export type Next<Input, Result> = (input: Input) => Promise<Result>;

/** Hooks are middleware: each may change its input, call `next`, and change the result. */
export type Hook<Input, Result> = ($: Api, input: Input, next: Next<Input, Result>) => Promise<Result>;

export type On = (event: `classic.${string}`, hook: Hook<HookPayload, ClassicResult>) => unknown;
