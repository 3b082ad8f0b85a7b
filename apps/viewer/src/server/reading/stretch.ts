/** The page draws one stretch of a session at a time, so a long session opens as quickly as a short one. */
import type { Session, StoredEvent } from '@carryon/core';
import type { Source } from '../view.ts';
import { subagentsAround } from './outline.ts';
import { holds, type Paired, paired } from './turns.ts';

const ROWS = 150;
/** How many rows are shown before one that was asked for. */
const LEAD = 40;
/** Enough for a stretch of calls and their results, and for those of the calls at its edges. */
const REACH = 2 * ROWS + 60;

/** A stretch that holds an event, or starts with one, or ends short of one. With none of these, it is the first. */
export interface Wanted {
  at?: number;
  from?: number;
  before?: number;
}

export interface Stretch {
  rows: Paired[];
  hasEarlier: boolean;
  hasLater: boolean;
  /** If `at` is a subagent's event: the keys of the subagents that have to be unfolded to show it. */
  unfolded: number[];
}

/** Rows of the main conversation. */
export async function readStretch(source: Source, session: Session, { at, from, before }: Wanted): Promise<Stretch> {
  const { store } = source.archive;
  const outline = () => source.outlines.of(source.archive, session);
  const eventAt = async (position: number) => (await store.events(session.id, { after: position - 1, limit: 1 }))[0];
  const callOf = async (event?: StoredEvent) =>
    event?.kind === 'result' ? (await store.findEvents(event.call, 1)).find(({ id }) => id === event.call) : undefined;

  const asked = at === undefined ? undefined : await eventAt(at);
  const around = asked?.agent ? subagentsAround(await outline(), asked.position) : [];
  const beside = around.length > 0 ? await eventAt(around.at(-1)?.after ?? 0) : asked;
  const middle = ((await callOf(beside)) ?? beside)?.position ?? at ?? from ?? before ?? 1;

  const earlier = await mainEvents(source, session, 'before', middle);
  const later = await mainEvents(source, session, 'after', middle - 1);
  const all: Paired[] = [];
  // A result whose call came long before is shown with that.
  for (const row of paired([...earlier, ...later])) {
    const call = await callOf(row.event);
    if (!call || call.position > row.event.position || all.some((each) => holds(each, call.position))) all.push(row);
  }

  const index = all.findLastIndex(({ event }) => event.position < middle) + 1;
  const centred = index < ROWS && earlier.length < REACH ? 0 : Math.min(index - LEAD, all.length - ROWS);
  const start = Math.max(0, before !== undefined ? index - ROWS : from !== undefined ? index : centred);
  const end = before === undefined ? start + ROWS : index;
  const rows = all.slice(start, end);
  for (const row of later.length < REACH ? [] : rows) {
    const position = row.event.kind === 'call' && !row.result && (await outline()).results.get(row.event.id);
    if (position && position > row.event.position) row.result = await eventAt(position);
  }
  return {
    rows,
    hasEarlier: start > 0 || earlier.length >= REACH,
    hasLater: end < all.length || later.length >= REACH,
    unfolded: around.map(({ key }) => key),
  };
}

/** The nearest events of the main conversation on one side of a position, in order. Fewer than REACH are all there are. */
async function mainEvents({ archive }: Source, { id }: Session, side: 'before' | 'after', position: number) {
  const found: StoredEvent[] = [];
  for (let edge: number | undefined = position; edge !== undefined && found.length < REACH; ) {
    const page: StoredEvent[] = await archive.store.events(id, { [side]: edge, limit: REACH });
    if (side === 'before') page.reverse();
    found.push(...page.filter(({ agent }) => !agent));
    edge = page.at(-1)?.position;
  }
  return side === 'before' ? found.reverse() : found;
}
