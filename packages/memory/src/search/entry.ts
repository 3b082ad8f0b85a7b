import type { Action, Event, Handoff, IndexEntry, Store } from '@carryon/core';
import { eventWords, handoffWords } from '../event-text.ts';
import { isOwnCall } from '../own-calls.ts';
import { facet, fileFacets } from './facets.ts';
import { countTerms } from './tally.ts';

/**
 * A store keeps only which entries hold a term, so how often one occurs is written into the term itself: once, twice,
 * up to 4 times, up to 8, or more. BM25 flattens so quickly that finer steps would change little.
 */
export const LEVELS = [1, 2, 3.5, 6, 14].map((count, level) => ({ count, suffix: level === 0 ? '' : `_${level}` }));

const suffixFor = (count: number) => LEVELS[Math.min(32 - Math.clz32(count - 1), LEVELS.length - 1)]?.suffix ?? '';

/** Every form in which `term` can stand in the index. */
export const formsOf = (term: string) => LEVELS.map(({ suffix }) => term + suffix);

export const withoutLevel = (form: string) => form.replace(/_\d$/, '');

/** Who wrote a text. */
const AUTHORS = ['person', 'agent', 'tool'] as const;
export type Author = (typeof AUTHORS)[number];

/** A tag's top two bits are its author. The other six are its length, in quarters of a doubling. */
const SIZES = 64;
const STEPS = 4;

export const authorOf = (tag: number) => AUTHORS[Math.floor(tag / SIZES)] ?? 'tool';
export const lengthOf = (tag: number) => 2 ** ((tag % SIZES) / STEPS);

/** Every line of a file that was read has one, which would make each small number a common word. */
const LINE_NUMBERS = /^ *\d+[→\t]/gm;

function entryOf(text: string, facets: string[], author: Author): IndexEntry {
  const terms = [...new Set(facets)];
  let length = 0;
  countTerms(text, (term, count) => {
    terms.push(count === 1 ? term : term + suffixFor(count));
    length += count;
  });
  const size = Math.min(Math.round(Math.log2(length || 1) * STEPS), SIZES - 1);
  return { terms, length, tag: AUTHORS.indexOf(author) * SIZES + size };
}

/** `action` is that of the event's call, for a result as for the call itself. */
function eventEntry(event: Event, action: Action | undefined): IndexEntry {
  const facets = [facet('kind', event.kind)];
  const byTool = event.kind === 'call' || event.kind === 'result';
  if (byTool && event.tool) facets.push(facet('tool', event.tool));
  if (action && 'paths' in action) facets.push(...action.paths.flatMap(fileFacets));
  if (event.kind === 'call' && action?.type === 'edit') facets.push(facet('action', 'edit'));
  const command = action?.type === 'command' ? action.command : undefined;
  const text = byTool && isOwnCall({ tool: event.tool, command }) ? '' : eventWords(event);
  const author = byTool ? 'tool' : event.kind === 'prompt' || event.kind === 'decision' ? 'person' : 'agent';
  return entryOf(action?.type === 'read' ? text.replace(LINE_NUMBERS, '') : text, facets, author);
}

export function handoffEntry(handoff: Handoff): IndexEntry | undefined {
  const text = handoffWords(handoff);
  // Notes are asked for, and as deliberate as a prompt.
  return text ? entryOf(text, [facet('kind', 'handoff')], 'person') : undefined;
}

/** A function that makes the entry of any of `events`. A result's call is looked up if it is not among them. */
export async function indexerFor(store: Pick<Store, 'findEvents'>, events: Event[]) {
  const actions = new Map<string, Action | undefined>();
  for (const event of events) {
    if (event.kind === 'call') actions.set(event.id, event.action);
    if (event.kind !== 'result' || actions.has(event.call)) continue;
    const [call] = await store.findEvents(event.call, 1);
    if (call?.id === event.call && call.kind === 'call') actions.set(call.id, call.action);
  }
  return (event: Event) => eventEntry(event, actions.get(event.kind === 'result' ? event.call : event.id));
}
