import type { Event, Session, StoredEvent } from '@carryon/core';
import type { Archive, Mask } from '../archive.ts';
import { eventWords, handoffWords } from '../event-text.ts';
import type { Tiered } from './exact.ts';
import type { Reader, Reading } from './reading.ts';

/** A candidate, read and masked again. */
export interface Passage extends Tiered, Reading {
  /** The event's, or for a handoff the session's. */
  id: string;
  kind: Event['kind'] | 'handoff';
  at: string;
  tool?: string;
  text: string;
  owner: Session;
  /** That of its owner's place. */
  mask: Mask;
  /** Absent for a handoff. */
  event?: StoredEvent;
}

/** Reads candidates, and keeps those that may be shown and that hold the query's phrases. */
export async function readPassages(
  archive: Archive,
  candidates: Tiered[],
  sessionIds: ReadonlyMap<number, string>,
  reader: Reader,
): Promise<Passage[]> {
  const { store } = archive;
  const events = await store.eventsAt(candidates);
  const byAddress = new Map(events.map((event) => [`${event.position} ${event.sessionId}`, event]));
  // Together, so that a server can be asked once.
  const ids = [...new Set(candidates.map(({ session }) => sessionIds.get(session) ?? ''))];
  const owners = new Map(await Promise.all(ids.map(async (id) => [id, await store.session(id)] as const)));
  const masks = new Map<string, Mask>();
  const passages: Passage[] = [];
  for (const candidate of candidates) {
    const sessionId = sessionIds.get(candidate.session) ?? '';
    const owner = owners.get(sessionId);
    const stored =
      candidate.position === 0 ? await store.handoff(sessionId) : byAddress.get(`${candidate.position} ${sessionId}`);
    if (!owner || !stored || (await archive.excludes(owner))) continue;

    const place = `${owner.project} ${owner.worktree}`;
    const mask = masks.get(place) ?? (await archive.maskOf(owner));
    masks.set(place, mask);
    const item = mask(stored);
    const text = 'kind' in item ? eventWords(item) : handoffWords(item);
    const reading = reader.read(text);
    if (!reading) continue;
    const facts =
      'kind' in item
        ? { id: item.id, kind: item.kind, at: item.at, tool: 'tool' in item ? item.tool : undefined, event: item }
        : { id: sessionId, kind: 'handoff' as const, at: item.requestedAt ?? item.writtenAt };
    passages.push({ ...candidate, ...facts, ...reading, text, owner, mask });
  }
  return passages;
}

/** Words that follow each other in the query count as together in a text with up to this many steps between them. */
const NEAR = 3;

/** The share, by weight, of the query's neighbouring terms that are also neighbours in the passage. */
export function closeness({ found }: Passage, terms: string[], weights: ReadonlyMap<string, number>): number {
  const before = new Map(terms.slice(1).map((term, index) => [term, terms[index] ?? '']));
  const lastSeen = new Map<string, number>();
  const together = new Set<string>();
  for (const { term, ordinal } of found) {
    if (ordinal - (lastSeen.get(before.get(term) ?? '') ?? -NEAR - 1) <= NEAR) together.add(term);
    lastSeen.set(term, ordinal);
  }
  let held = 0;
  let all = 0;
  for (const [second, first] of before) {
    const weight = Math.min(weights.get(first) ?? 0, weights.get(second) ?? 0);
    all += weight;
    if (together.has(second)) held += weight;
  }
  return all > 0 ? held / all : 0;
}

/** How much of their vocabulary two texts must share to be taken for one. */
const ALIKE = 0.9;

/** Near-duplicates, led by the best. */
export type Group = [Passage, ...Passage[]];

/** Adds each passage to its group, or starts one. Texts that differ in a word asked for stay apart. */
export function joinGroups(groups: Group[], passages: Passage[]): void {
  const asked = ({ found }: Passage) => [...new Set(found.map(({ term }) => term))].sort().join();
  for (const passage of passages) {
    const group = groups.find(
      ([first]) =>
        first.vocabulary === passage.vocabulary ||
        (isAlike(first.vocabulary, passage.vocabulary) && asked(first) === asked(passage)),
    );
    if (group) group.push(passage);
    else groups.push([passage]);
  }
}

/** Whether their Jaccard index reaches {@link ALIKE}. It stops at the first term too many that only `a` has. */
function isAlike(a: Set<string>, b: Set<string>): boolean {
  if (Math.min(a.size, b.size) < ALIKE * Math.max(a.size, b.size)) return false;
  let allowed = (a.size - ALIKE * b.size) / (1 + ALIKE);
  for (const term of a) if (!b.has(term) && --allowed < 0) return false;
  return true;
}
