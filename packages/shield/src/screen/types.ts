import type { KeptSecret } from '../kept-secret.ts';
import type { ShieldSettings } from '../shield.ts';

export type { KeptSecret };

/** Where a screen keeps the values behind its placeholders: the vault, or memory. */
export interface Keeper {
  /** The same array until there is a new secret, so that a change is cheap to notice. */
  list(): readonly KeptSecret[];
  add(secrets: readonly KeptSecret[], source: string): void;
  /** Undefined if the placeholder is unknown, or stands for more than one value. */
  get(placeholder: string): string | undefined;
}

/** Standing permission to give one secret to one program, or to the MCP server `mcp:NAME`. */
export interface Grant {
  readonly placeholder: string;
  readonly program: string;
}

/** Plain data, so that a harness can go on screening by itself when the engine is down. */
export interface ScreenPolicy extends ShieldSettings {
  /** What becomes of a prompt that holds a secret. Default: `mask`. */
  readonly prompts?: 'mask' | 'block';
  readonly grants?: readonly Grant[];
  /**
   * Your own last sentence for a refusal or a question, or an empty one: how the user lets a harmless text pass, and how
   * they give a standing permission. By default these name carryon's commands.
   */
  readonly remedies?: { readonly allow?: string; readonly grant?: string };
}

/** What a tool call does, as far as secrets are concerned. */
export type ToolUse =
  | { readonly type: 'read' | 'edit'; readonly paths: readonly string[] }
  | { readonly type: 'command'; readonly command: string }
  | { readonly type: 'mcp'; readonly server: string }
  | { readonly type: 'code' | 'skill' | 'agent' };

export interface ToolCall {
  readonly tool: string;
  /** As the model gave it, with its placeholders. */
  readonly input?: unknown;
  /** Without it, the tool's name and input decide. A tool that they say nothing of gets a secret only with consent. */
  readonly action?: ToolUse | undefined;
  /** With a result: `error` or `denied` if the call failed. */
  readonly outcome?: string;
}

export type ScreenEvent =
  | { readonly type: 'content'; readonly source: string; readonly value?: unknown; readonly from?: ToolCall }
  | { readonly type: 'typing' | 'prompt'; readonly text: string }
  | { readonly type: 'command'; readonly args: string }
  | { readonly type: 'mention'; readonly path: string }
  | ({ readonly type: 'tool-call' } & ToolCall)
  | ({ readonly type: 'tool-result'; readonly value?: unknown } & ToolCall);

/** What the harness must do. With no verdict, things go on unchanged. A `rewrite` beside an `ask` waits for the answer. */
export type Verdict =
  | { type: 'rewrite'; value: unknown }
  | { type: 'deny'; reason: string }
  /** With `granted`, only in place of a question that the harness would ask anyway. */
  | { type: 'ask'; reason: string; granted?: boolean }
  | { type: 'notify'; text: string };

/** What a screen may learn of the disk. Without these it goes by names alone. */
export interface Files {
  /** The user has said that this file holds no secrets. */
  isIgnored(path: string): boolean;
  /** The path that a link leads to, or the path itself. */
  target(path: string): string;
  /** Whether the file holds this very text. */
  holds(path: string, text: string): boolean;
  /** The file's text, if it can be read. With it a screen can tell a secret file's lines from others, and how an edit is quoted. */
  read?(path: string): string | undefined;
}
