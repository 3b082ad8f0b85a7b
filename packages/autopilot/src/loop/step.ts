export interface Limits {
  loops: number;
  /** Turns in a row that may leave the repository as it was. */
  idleTurns: number;
  hours: number;
  tokens?: number;
  /** Failed turns in a row that are tried again. */
  retries: number;
  /** The wait after the first. It doubles with each, up to 30 times this. */
  retrySeconds: number;
}

/** The retries add up to five hours, which is how long a subscription's usage limit can last. */
export const DEFAULT_LIMITS: Limits = { loops: 150, idleTurns: 5, hours: 10, retries: 24, retrySeconds: 30 };

export interface Progress {
  loops: number;
  idleTurns: number;
  failures: number;
  elapsedMs: number;
  tokens: number;
}

export const NO_PROGRESS: Progress = { loops: 0, idleTurns: 0, failures: 0, elapsedMs: 0, tokens: 0 };

/** `done` is a claim that has passed verification, if there is any. `blocked` is the agent's own word. */
export type Turn = { failed: true } | { failed?: false; changed: boolean; verdict?: 'done' | 'blocked' };

export const STOP_REASONS = {
  done: 'The work is done',
  blocked: 'The agent cannot go on without you',
  loops: 'The loop limit was reached',
  idle: 'The repository had stopped changing',
  time: 'The time limit was reached',
  tokens: 'The token budget was spent',
  errors: 'The model could not be reached',
  takeover: 'A person took over',
  stopped: 'It was told to stop',
  exit: 'The harness was closed',
  fault: 'carryon failed',
} as const;
export type StopReason = keyof typeof STOP_REASONS;

export type Step = { type: 'continue' } | { type: 'wait'; ms: number } | { type: 'halt'; reason: StopReason };

/** The limit that a run has reached, if any. */
export function limitReached(progress: Progress, limits: Limits): StopReason | undefined {
  if (progress.loops >= limits.loops) return 'loops';
  if (progress.elapsedMs >= limits.hours * 3_600_000) return 'time';
  if (limits.tokens !== undefined && progress.tokens >= limits.tokens) return 'tokens';
  if (progress.idleTurns >= limits.idleTurns) return 'idle';
  return progress.failures > limits.retries ? 'errors' : undefined;
}

/** What follows a turn. The caller keeps `elapsedMs` and `tokens` current. A failed turn spends no loop. */
export function afterTurn(before: Progress, turn: Turn, limits: Limits): { progress: Progress; step: Step } {
  const progress = turn.failed
    ? { ...before, failures: before.failures + 1 }
    : { ...before, loops: before.loops + 1, failures: 0, idleTurns: turn.changed ? 0 : before.idleTurns + 1 };
  const reason = (!turn.failed && turn.verdict) || limitReached(progress, limits);
  if (reason) return { progress, step: { type: 'halt', reason } };
  if (!turn.failed) return { progress, step: { type: 'continue' } };
  return { progress, step: { type: 'wait', ms: limits.retrySeconds * 1000 * Math.min(2 ** before.failures, 30) } };
}

/** Limits that give a halted run as much again, on top of what it has spent. */
export function renewedLimits({ loops, elapsedMs, tokens }: Progress, fresh: Limits): Limits {
  return {
    ...fresh,
    loops: loops + fresh.loops,
    hours: elapsedMs / 3_600_000 + fresh.hours,
    tokens: fresh.tokens && tokens + fresh.tokens,
  };
}
