import type { Event } from '../models/event.ts';

/** The little that {@link abandonedEvents} needs of each event, so that a long session need not be held whole. */
export type EventMark = Pick<Event, 'id' | 'at' | 'agent'> & { to?: string | null };

/**
 * The ids of the events that are off the live branch. Walking back from the end, each rewind skips to its target,
 * which also revives a branch that a later rewind returns to. A rewind to an unknown event skips nothing.
 */
export function abandonedEvents(events: readonly EventMark[]): Set<string> {
  const abandoned = new Set<string>();
  const main = events.filter((event) => !event.agent);
  const indexes = new Map(main.map((event, index) => [event.id, index]));
  for (let index = main.length - 1; index >= 0; index--) {
    const rewind = main[index];
    if (rewind?.to === undefined) continue;
    const target = rewind.to === null ? -1 : (indexes.get(rewind.to) ?? index);
    if (target >= index - 1) continue;
    const skipped = main.slice(target + 1, index);
    // Subagents have transcripts of their own, so only the time says which turn they worked for.
    const since = skipped[0]?.at ?? rewind.at;
    const delegated = events.filter((event) => event.agent && event.at >= since && event.at < rewind.at);
    for (const { id } of [...skipped, ...delegated]) abandoned.add(id);
    index = target + 1;
  }
  return abandoned;
}
