import type { Event } from '@carryon/core';
import { attemptsIn, repeatedFailures, repeatedReads, type Tally, undoneEdits } from './troubles.ts';

/** Only this many of the latest tool calls count, so that trouble fades and length costs nothing. */
const RECENT_CALLS = 60;
/** A compaction's losses are felt for longer. */
const CALLS_AFTER_COMPACTION = 150;
/** In any ten calls, this many failures of any kind is floundering. */
const FAILURES_IN_TEN = 4;

/** How many of a session's latest events {@link health} needs. */
export const RECENT_EVENTS = 600;

const CAUSES = {
  rereads: {
    each: 5,
    most: 30,
    remedy: 'Note what matters in those files in a task or a handoff, and read only the lines needed.',
  },
  failures: { each: 10, most: 60, remedy: 'Stop retrying. Read the whole error, and try another approach or ask.' },
  undone: {
    each: 12,
    most: 36,
    remedy: 'Settle on one approach before editing again, and record the ones that failed.',
  },
  compactions: { each: 10, most: 30, remedy: 'Hand off and clear, so that the work goes on from a full record.' },
};

export interface Cause {
  kind: keyof typeof CAUSES;
  /** The points that it costs. */
  cost: number;
  text: string;
  remedy: string;
}

export interface Health {
  /** From 0 to 100. */
  score: number;
  state: 'healthy' | 'warning' | 'critical';
  /** The costliest first. */
  causes: Cause[];
}

function cause(kind: Cause['kind'], count: number, text: string): Cause[] {
  const { each, most, remedy } = CAUSES[kind];
  return count > 0 ? [{ kind, cost: Math.min(most, each * count), text, remedy }] : [];
}

function tallied(kind: Cause['kind'], label: string, tally: Tally): Cause[] {
  const worst = [...tally].sort((a, b) => b[1] - a[1]);
  const named = worst.slice(0, 3).map(([subject, count]) => `${subject.split('\n', 1)[0]?.slice(0, 120)} (${count}×)`);
  return cause(
    kind,
    worst.reduce((sum, [, count]) => sum + count, 0),
    `${label}: ${named.join(', ')}`,
  );
}

/** How well a session is going, judged by the recent trouble in its latest events. */
export function health(events: readonly Event[]): Health {
  const all = attemptsIn(events);
  const recent = all.slice(-RECENT_CALLS);
  const attempts = recent.filter((attempt) => attempt !== 'compaction');
  const compactions = all.slice(-CALLS_AFTER_COMPACTION).filter((attempt) => attempt === 'compaction').length;
  const failed = attempts.slice(-10).filter((attempt) => attempt.failed).length;

  // An agent that varies its command each time is as stuck as one that repeats it.
  const failures = [
    ...tallied('failures', 'Failed again, and has not passed since', repeatedFailures(attempts)),
    ...cause('failures', failed >= FAILURES_IN_TEN ? failed - 2 : 0, `${failed} of the last 10 tool calls failed`),
  ].sort((a, b) => b.cost - a.cost);
  const causes = [
    ...failures.slice(0, 1),
    ...tallied('undone', 'Edits undone', undoneEdits(attempts)),
    ...tallied('rereads', 'Read again, unchanged', repeatedReads(recent)),
    ...cause(
      'compactions',
      compactions,
      compactions === 1 ? 'Compacted recently' : `Compacted ${compactions} times recently`,
    ),
  ].sort((a, b) => b.cost - a.cost);

  const score = Math.max(0, 100 - causes.reduce((sum, { cost }) => sum + cost, 0));
  return { score, state: score >= 75 ? 'healthy' : score >= 45 ? 'warning' : 'critical', causes };
}
