/** A context's size, and the size at which the harness will compact it. */
export interface Level {
  tokens: number;
  threshold: number;
  /** One of the two is our estimate, not the harness's own figure. */
  estimated?: boolean;
}

/** A level of which a provider may have reported only a part, or nothing. */
export type Reported<Full extends Level = Level> = Omit<Full, 'tokens' | 'threshold'> & {
  tokens?: number | undefined;
  threshold?: number | undefined;
};

export function isKnown<Given extends Reported>(level: Given): level is Given & Level {
  return Number.isFinite(level.tokens) && Number.isFinite(level.threshold);
}

/**
 * The part of the room before compaction that is still free, from 0 to 100. It is rounded up: 30 means 30 or less.
 * It is NaN if the level is not known, and then no step is reached.
 */
export function percentLeft(level: Reported): number {
  if (!isKnown(level)) return Number.NaN;
  const { tokens, threshold } = level;
  return threshold > 0 ? Math.min(100, Math.max(0, Math.ceil((100 * (threshold - tokens)) / threshold))) : 0;
}

/** About how many more turns fit, at `tokensPerTurn`. */
export function turnsLeft(level: Reported, tokensPerTurn: number | undefined): number | undefined {
  if (!isKnown(level)) return undefined;
  const { tokens, threshold } = level;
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
export function stepsReached(level: Reported, thresholds: Thresholds = DEFAULT_THRESHOLDS): Step[] {
  const steps: Step[] = ['checkpoint', 'suggestClear', 'handoff', 'urgent'];
  return steps.filter((step) => percentLeft(level) <= thresholds[step]);
}
