export interface Subagent {
  name: string;
  readOnly?: boolean;
  /** It works in a copy of the repository. */
  isolated?: boolean;
}

/** Subagents that were let into a worktree, and have not been seen to end. */
export interface Writer {
  names: readonly string[];
  startedAt: number;
  /** Whether the harness that runs them still does. */
  isAlive: boolean;
}

const STALE_MS = 45 * 60_000;

export const isStale = ({ startedAt, isAlive }: Writer, now: number) => !isAlive || now - startedAt > STALE_MS;

/** The names of those that could write to the worktree itself. */
export function writersAmong(agents: readonly Subagent[], readOnlyNames: readonly string[] = []): string[] {
  return agents.flatMap(({ name, readOnly, isolated }) =>
    readOnly || isolated || readOnlyNames.includes(name) ? [] : name,
  );
}

/** Why these writers may not start beside those that are at work, or undefined if they may. */
export function conflictOf(starting: readonly string[], atWork: readonly Writer[], now: number): string | undefined {
  const [other] = atWork.filter((writer) => !isStale(writer, now)).flatMap(({ names }) => names);
  if (other && starting.length > 0) return `A subagent (${other}) can already write to this worktree.`;
  return starting.length > 1
    ? `These ${starting.length} subagents could all write to this worktree at once.`
    : undefined;
}
