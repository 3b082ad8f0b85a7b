import type { Event, Usage } from '@carryon/core';

const TURNS_AVERAGED = 5;

/** What has been observed of one model. */
export interface Calibration {
  /** The size at which its context was last compacted automatically, or at which the harness said it would be. */
  threshold?: number;
  /** The largest context that has gone on uncompacted since. */
  survived?: number;
  charactersPerToken?: number;
  /** The tokens of a context with nothing said in it: the system prompt and the tools. */
  overhead?: number;
}

const UNCALIBRATED = { charactersPerToken: 3.5, overhead: 15_000 };

export interface ContextUse {
  tokens: number;
  /** No response since the last compaction reported its usage, so `tokens` comes from the size of the content. */
  estimated: boolean;
  model?: string;
  /** The mean growth over the last few turns. */
  tokensPerTurn?: number;
}

function usageOf(event: Event): Usage | undefined {
  return 'usage' in event && event.usage?.contextTokens ? event.usage : undefined;
}

function characters(event: Event): number {
  if (event.kind === 'call') return JSON.stringify(event.input ?? '').length;
  return 'text' in event && event.kind !== 'plan' ? event.text.length : 0;
}

/** The main conversation since its last compaction. A subagent's context is its own. */
function presentContext(events: readonly Event[]): Event[] {
  const main = events.filter(({ agent }) => !agent);
  return main.slice(main.findLastIndex(({ kind }) => kind === 'compaction') + 1);
}

/** How full the context is after `events`, which are a session's latest, and how fast it is filling. */
export function contextUse(events: readonly Event[], calibration: Calibration = {}): ContextUse {
  const context = presentContext(events);
  const model = events
    .filter(({ agent }) => !agent)
    .map((event) => ('usage' in event ? event.usage?.model : undefined))
    .findLast(Boolean);
  const tokensPerTurn = burnRate(events);
  const usage = context.map(usageOf).findLast(Boolean);
  if (usage) return { tokens: usage.contextTokens, estimated: false, model, tokensPerTurn };
  const { charactersPerToken = UNCALIBRATED.charactersPerToken, overhead = UNCALIBRATED.overhead } = calibration;
  const size = context.reduce((sum, event) => sum + characters(event), 0);
  return { tokens: Math.round(overhead + size / charactersPerToken), estimated: true, model, tokensPerTurn };
}

function burnRate(events: readonly Event[]): number | undefined {
  const growths: number[] = [];
  let previous: number | undefined;
  let isNewTurn = true;
  for (const event of events.filter(({ agent }) => !agent)) {
    if (event.kind === 'compaction' || event.kind === 'rewind') previous = undefined;
    if (event.kind === 'prompt') isNewTurn = true;
    const tokens = usageOf(event)?.contextTokens;
    if (tokens === undefined) continue;
    if (previous !== undefined) {
      growths.push((isNewTurn ? 0 : (growths.pop() ?? 0)) + Math.max(0, tokens - previous));
      isNewTurn = false;
    }
    previous = tokens;
  }
  const recent = growths.slice(-TURNS_AVERAGED);
  const total = recent.reduce((sum, growth) => sum + growth, 0);
  return total > 0 ? Math.round(total / recent.length) : undefined;
}

/** `known`, brought up to date with what `events` show of the model that they end with. */
export function calibrate(events: readonly Event[], known: Calibration = {}): Calibration {
  const calibration = { ...known };
  const model = contextUse(events).model;
  let last: Usage | undefined;
  for (const event of events.filter(({ agent }) => !agent)) {
    if (event.kind === 'compaction') {
      // It comes when a request would pass the threshold, so the truth is at most this.
      const size = event.trigger === 'auto' && last?.model === model ? event.tokensBefore : undefined;
      if (size) Object.assign(calibration, { threshold: size, survived: undefined });
      last = undefined;
    }
    const usage = usageOf(event);
    if (usage && last && last.model === model)
      calibration.survived = Math.max(calibration.survived ?? 0, last.contextTokens);
    last = usage ?? last;
  }
  return { ...calibration, ...fitContent(presentContext(events)) };
}

/** From two responses far enough apart: what the content between them cost, and what is left over as fixed. */
function fitContent(context: Event[]): Calibration {
  const points: { size: number; tokens: number }[] = [];
  let size = 0;
  for (const event of context) {
    const tokens = usageOf(event)?.contextTokens;
    if (tokens) points.push({ size, tokens });
    size += characters(event);
  }
  const first = points[0];
  const last = points.at(-1);
  if (!first || !last || last.tokens - first.tokens < 2000) return {};
  const charactersPerToken = (last.size - first.size) / (last.tokens - first.tokens);
  // Images and thinking cost tokens and leave no text. Where they outweigh it, there is nothing to learn.
  if (charactersPerToken < 1 || charactersPerToken > 8) return {};
  const overhead = Math.max(0, Math.round(first.tokens - first.size / charactersPerToken));
  // Only a context seen from its start shows its overhead. Later on, unseen content would be taken for it.
  return { charactersPerToken, ...(overhead < 4 * UNCALIBRATED.overhead && { overhead }) };
}

/**
 * Where a harness that does not say will compact: what was observed, or else the harness's usual point. A context
 * that has gone on past that proves it wrong, and then only the window's end is certain.
 */
export function estimateThreshold({ threshold, survived = 0 }: Calibration, usual: number, window: number): number {
  const guess = Math.min(threshold ?? usual, window);
  return survived > guess ? Math.max(window, survived) : guess;
}
