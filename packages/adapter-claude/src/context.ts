import type { SessionEvent } from '@carryon/core/client';

/** The client keeps this much of its compaction window free for the summary. */
const RESERVED_TOKENS = 33_000;
/** On larger models the client compacts within this window unless it is told otherwise. */
const USUAL_WINDOW = 400_000;

/** Where the client is expected to compact. Only a mod can ask it. */
export function likelyThreshold(window: number, env: Readonly<Record<string, string | undefined>>): number {
  return Math.min(window, Number(env.CLAUDE_CODE_AUTO_COMPACT_WINDOW) || USUAL_WINDOW) - RESERVED_TOKENS;
}

/** Whether an event comes after the main context may have grown. At a start, the client's count is still the old one. */
export function isMeasured(event: SessionEvent): boolean {
  return event.type === 'tool-result' ? !event.agent : ['prompt', 'command', 'turn-end'].includes(event.type);
}
