import { field, member } from '@carryon/adapter-kit';
import { CarryonError, type Env, type StatusLine } from '@carryon/core';
import { parse } from 'jsonc-parser';
import { likelyThreshold } from '../context.ts';

const TOKEN_COUNTS = ['input_tokens', 'cache_creation_input_tokens', 'cache_read_input_tokens'];

/** The client runs it after every message, so reading its input loads neither zod nor what the other methods need. */
export function statusLine(env: Env): StatusLine {
  return {
    read: (input) => readInput(parse(input), env),
    run: async (command, input) => (await import('./status-line-shell.ts')).runLine(env, command, input),
    setUp: async (command) => (await import('./status-line-setting.ts')).setUpStatusLine(env, command),
    async remove() {
      const { changes, apply } = (await import('./status-line-setting.ts')).planStatusLineRemoval(env);
      apply();
      return changes.length > 0;
    },
  };
}

function readInput(input: unknown, env: Env): ReturnType<StatusLine['read']> {
  const sessionId = field(input, 'session_id');
  if (sessionId === undefined) {
    throw new CarryonError(
      'status-input',
      'Standard input is not the JSON that Claude Code gives a status line.',
      'Run `carryon statusline --setup`, and Claude Code will send it.',
    );
  }
  const context = member(input, 'context_window');
  const window = numberField(context, 'context_window_size');
  const usage = member(context, 'current_usage');
  const tokens = usage ? TOKEN_COUNTS.reduce((sum, name) => sum + (numberField(usage, name) ?? 0), 0) : undefined;
  const model = field(member(input, 'model'), 'id');
  return { sessionId, report: { tokens, window, model, likelyThreshold: window && likelyThreshold(window, env) } };
}

function numberField(value: unknown, name: string): number | undefined {
  const found = member(value, name);
  return typeof found === 'number' ? found : undefined;
}
