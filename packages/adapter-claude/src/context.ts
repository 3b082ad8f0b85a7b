import type { SessionEvent } from '@carryon/core/client';
import type { Env } from './host/events.ts';

/** The client keeps this much of its compaction window free for the summary. */
const RESERVED_TOKENS = 33_000;
/** The part of that which a percentage leaves out too. */
const OUTPUT_TOKENS = 20_000;
/** On larger models the client compacts within this window unless it is told otherwise. */
const USUAL_WINDOW = 400_000;
const LEAST_WINDOW = 100_000;

/** Where the client is expected to compact. Only a mod can ask it. */
export function likelyThreshold(window: number, env: Env): number {
  if ([env.DISABLE_AUTO_COMPACT, env.DISABLE_COMPACT].some((value) => /^(?:1|true|yes|on)$/i.test(value ?? '')))
    return window;
  const chosen = Number(env.CLAUDE_CODE_AUTO_COMPACT_WINDOW) || (percentOf(env) ? window : USUAL_WINDOW);
  return withPercent(Math.min(window, Math.max(chosen, LEAST_WINDOW)) - RESERVED_TOKENS, env);
}

/** The user can have the client compact earlier, which the threshold that it reports does not show. */
export function withPercent(threshold: number, env: Env): number {
  const usable = threshold + RESERVED_TOKENS - OUTPUT_TOKENS;
  return Math.min(threshold, Math.floor((usable * (percentOf(env) ?? 100)) / 100));
}

function percentOf(env: Env): number | undefined {
  const percent = Number(env.CLAUDE_AUTOCOMPACT_PCT_OVERRIDE);
  return percent > 0 && percent <= 100 ? percent : undefined;
}

/** Whether an event comes after the main context may have grown. At a start, the client's count is still the old one. */
export function isMeasured(event: SessionEvent): boolean {
  return event.type === 'tool-result' ? !event.agent : ['prompt', 'command', 'turn-end'].includes(event.type);
}
