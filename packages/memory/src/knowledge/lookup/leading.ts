import { STOP_WORDS } from '../../search/stop-words.ts';
import { countTerms } from '../../search/tally.ts';
import { type Entry, readEntry } from '../entries/entry.ts';
import { readEach } from '../files/shelf.ts';
import type { Library } from '../library.ts';
import { type Catalogued, catalogue } from './catalogue.ts';
import { rankCards } from './search.ts';

export interface LeadingOptions {
  limit: number;
  /** Words about the work at hand, such as the branch's name and the files that were last edited. */
  work?: string;
  /** How long to spend on each scope's files that are new or changed. */
  patienceMs?: number;
}

const HALF_LIFE_DAYS = 60;
const MOST_TERMS = 60;

/**
 * The active entries that matter most: the pinned ones, then up to a third that bear on the work at hand, then by how
 * fresh they are and how many others link to them. `total` counts the active ones, and those not read yet.
 * A draft ADR counts as active here: it may be the only record of a decision that the code already follows.
 */
export function leadingEntries(library: Library, { limit, work = '', patienceMs }: LeadingOptions) {
  const { cards, unread, problems } = catalogue(library, Object.values(library.entries), patienceMs);
  const active = cards.filter(({ kind, status }) => status === 'active' || (kind === 'adr' && status === 'draft'));
  const inbound = new Map<number, number>();
  for (const key of active.flatMap(({ links }) => links)) inbound.set(key, (inbound.get(key) ?? 0) + 1);

  const now = library.now().getTime();
  const weightOf = ({ updated, key, shelf }: Catalogued) => {
    const freshness = 0.5 ** (Math.max(0, now - Date.parse(updated)) / 86_400_000 / HALF_LIFE_DAYS);
    return (freshness + 0.5 * Math.log2(1 + (inbound.get(key) ?? 0))) * (shelf.name === 'global' ? 0.5 : 1);
  };
  const weighty = active
    .map((card) => ({ card, weight: weightOf(card) }))
    .sort((a, b) => b.weight - a.weight)
    .map(({ card }) => card);

  const terms: string[] = [];
  countTerms(work, (term) => STOP_WORDS.has(term) || terms.push(term));
  const relevant = rankCards(active, terms.slice(0, MOST_TERMS)).ranked.slice(0, Math.ceil(limit / 3));
  const chosen = new Set([...weighty.filter(({ pinned }) => pinned), ...relevant.map(({ card }) => card), ...weighty]);
  const entries: Entry[] = readEach([...chosen].slice(0, limit), ({ shelf, file }) => readEntry(shelf, file)).values;
  return { entries, total: active.length + unread, problems };
}
