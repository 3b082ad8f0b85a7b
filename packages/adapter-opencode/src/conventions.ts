/** What the code inside opencode and the code outside it have to agree on. */
import type { Env, ModelCall } from '@carryon/core';

/** What the plugin keeps under `carryon` in the `metadata` of a text, or of a tool's result. It shows that it was screened. */
export interface Mark {
  /** carryon wrote this text: for the model, for the user, or to start a turn. */
  own?: 'context' | 'reply' | 'prompt';
  /** The command that a person typed, of which opencode saves only the expansion. */
  typed?: string;
  /** A call's input as the model gave it, if the tool was given real values. */
  input?: Record<string, unknown>;
}

export const markOf = (metadata: Record<string, unknown> | undefined) => metadata?.carryon as Mark | undefined;

/** Whether a part of a user's message is text that is both shown and sent. */
export const isTyped = ({ type, synthetic, ignored }: { type: string; synthetic?: boolean; ignored?: boolean }) =>
  type === 'text' && !synthetic && !ignored;

/** The first of the two texts that opencode adds to a prompt for an attached file. The second is what the file holds. */
export function attachedPath(text: string): string | undefined {
  const quoted = /^Called the Read tool with the following input: \{"filePath":("(?:[^"\\]|\\.)*")/.exec(text)?.[1];
  return quoted && JSON.parse(quoted);
}

/** `opencode run` puts an argument that holds a space in quotes. */
export function unquoted(text: string): string {
  return /^"(?:[^"]|(?<=\\)")*"$/.test(text) ? text.slice(1, -1).replaceAll('\\"', '"') : text;
}

export const isAbsolute = (path: string) => /^(?:[a-z]:)?[\\/]/i.test(path);

/** opencode follows XDG on every system. */
export function dataFolder(env: Env): string {
  return `${env.XDG_DATA_HOME || `${env.HOME ?? env.USERPROFILE}/.local/share`}/opencode`;
}

export function databaseFile(env: Env): string {
  const name = env.OPENCODE_DB || 'opencode.db';
  return isAbsolute(name) ? name : `${dataFolder(env)}/${name}`;
}

/** Starts a made-up command of the terminal's, which is the only way to send it the gauge. JSON follows. */
export const GAUGE_COMMAND = 'carryon.gauge ';

/** The command that asks a model, and the file in opencode's working folder that holds the question. */
export const ASKING = { command: 'carryon-ask', question: 'question.json' };
export type Question = Omit<ModelCall, 'signal'>;
