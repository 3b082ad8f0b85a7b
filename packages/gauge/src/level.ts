/** A context's size, and the size at which the harness will compact it. */
export interface Level {
  tokens: number;
  threshold: number;
  /** One of the two is our estimate, not the harness's own figure. */
  estimated?: boolean;
}

/** The part of the room before compaction that is still free, from 0 to 100. It is rounded up: 30 means 30 or less. */
export function percentLeft({ tokens, threshold }: Level): number {
  return threshold > 0 ? Math.min(100, Math.max(0, Math.ceil((100 * (threshold - tokens)) / threshold))) : 0;
}

/** About how many more turns fit, at `tokensPerTurn`. */
export function turnsLeft({ tokens, threshold }: Level, tokensPerTurn: number | undefined): number | undefined {
  return tokensPerTurn && tokensPerTurn > 0 ? Math.floor(Math.max(0, threshold - tokens) / tokensPerTurn) : undefined;
}

/** The percentages left at which each step comes due. */
export interface Thresholds {
  checkpoint: number;
  suggestClear: number;
  handoff: number;
  urgent: number;
}

export const DEFAULT_THRESHOLDS: Readonly<Thresholds> = { checkpoint: 60, suggestClear: 40, handoff: 30, urgent: 20 };

export type Step = keyof Thresholds;

/** The steps that a level has reached, mildest first. The caller remembers which it has already taken. */
export function stepsReached(level: Level, thresholds: Thresholds = DEFAULT_THRESHOLDS): Step[] {
  const steps: Step[] = ['checkpoint', 'suggestClear', 'handoff', 'urgent'];
  return steps.filter((step) => percentLeft(level) <= thresholds[step]);
}
