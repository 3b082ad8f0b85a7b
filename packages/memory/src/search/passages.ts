import type { Event, Session } from '@carryon/core';
import type { Archive } from '../archive.ts';
import { eventWords, handoffWords } from '../event-text.ts';
import type { Query } from './query.ts';
import type { Candidate } from './rank.ts';
import { countTerms, type Occurrence, occurrences } from './tally.ts';
import { folded } from './words.ts';

/** A candidate, read and masked again. */
export interface Passage extends Candidate {
  /** The event's, or for a handoff the session's. */
  id: string;
  kind: Event['kind'] | 'handoff';
  at: string;
  tool?: string;
  text: string;
  owner: Session;
  /** The query's terms in `text`. */
  found: Occurrence[];
}

/** Reads candidates, and keeps those that may be shown and that hold the query's phrases. */
export async function readPassages(
  archive: Archive,
  candidates: Candidate[],
  sessionIds: ReadonlyMap<number, string>,
  { terms, phrases }: Query,
): Promise<Passage[]> {
  const { store } = archive;
  const events = await store.eventsAt(candidates);
  const byAddress = new Map(events.map((event) => [`${event.position} ${event.sessionId}`, event]));
  const wanted = new Set(terms);
  const owners = new Map<string, Session | undefined>();
  const passages: Passage[] = [];
  for (const candidate of candidates) {
    const sessionId = sessionIds.get(candidate.session) ?? '';
    if (!owners.has(sessionId)) owners.set(sessionId, await store.session(sessionId));
    const owner = owners.get(sessionId);
    const stored =
      candidate.position === 0 ? await store.handoff(sessionId) : byAddress.get(`${candidate.position} ${sessionId}`);
    if (!owner || !stored || (await archive.excludes(owner))) continue;

    const item = await archive.masked(stored, owner);
    const text = 'kind' in item ? eventWords(item) : handoffWords(item);
    if (!phrases.every((phrase) => phrase.test(folded(text)))) continue;
    const facts =
      'kind' in item
        ? { id: item.id, kind: item.kind, at: item.at, tool: 'tool' in item ? item.tool : undefined }
        : { id: sessionId, kind: 'handoff' as const, at: item.requestedAt ?? item.writtenAt };
    passages.push({ ...candidate, ...facts, text, owner, found: occurrences(text, wanted) });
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
  let [held, all] = [0, 0];
  for (const [second, first] of before) {
    const weight = Math.min(weights.get(first) ?? 0, weights.get(second) ?? 0);
    all += weight;
    if (together.has(second)) held += weight;
  }
  return all > 0 ? held / all : 0;
}

/** How much of their vocabulary two texts must share to be taken for one. */
const ALIKE = 0.9;

/** Sorts passages into groups of near-duplicates, each led by its first. Texts that differ in a word asked for stay apart. */
export function collapse(passages: Passage[]): [Passage, ...Passage[]][] {
  const groups: { members: [Passage, ...Passage[]]; asked: string; terms: Set<string> }[] = [];
  for (const passage of passages) {
    const asked = [...new Set(passage.found.map(({ term }) => term))].sort().join();
    const terms = new Set<string>();
    countTerms(passage.text, (term) => terms.add(term));
    const group = groups.find((other) => other.asked === asked && isAlike(terms, other.terms));
    if (group) group.members.push(passage);
    else groups.push({ members: [passage], asked, terms });
  }
  return groups.map(({ members }) => members);
}

function isAlike(a: Set<string>, b: Set<string>): boolean {
  if (Math.min(a.size, b.size) < ALIKE * Math.max(a.size, b.size)) return false;
  let shared = 0;
  for (const term of a) if (b.has(term)) shared++;
  return shared >= ALIKE * (a.size + b.size - shared);
}
