import { type Place, printable } from '@carryon/core';
import type { Archive, GuardedStore } from '../archive.ts';
import { eventWords } from '../event-text.ts';
import { rejectionsIn } from '../search/rejections.ts';
import { countTerms } from '../search/tally.ts';
import { eventPages } from '../session-state.ts';
import type { Episode } from '../work/episodes.ts';

const RECALLS_CONSIDERED = 500;
/** A text counts as present if its start is. */
const START_LENGTH = 160;

/** The session that something would be said to. */
export interface Asker {
  place: Place;
  sessionId: string;
  /** Its subagent, which has a context of its own. */
  agent?: string;
}

type Listener = Omit<Asker, 'place'>;

interface Item {
  id: string;
  sessionId: string;
  position: number;
  text: string;
}

const flat = (text: string) => printable(text).replace(/\s+/g, ' ').trim();

/** The session's last compaction. The model still sees what came after it. */
async function lastCompaction(store: GuardedStore, sessionId: string) {
  return (await store.events(sessionId, { kind: 'compaction', before: Number.MAX_SAFE_INTEGER, limit: 1 }))[0];
}

/** The ids of what has been recalled into the present context. The index that it starts with has only titles. */
export async function recalledInto(store: GuardedStore, { sessionId, agent }: Listener): Promise<Set<string>> {
  const since = (!agent && (await lastCompaction(store, sessionId))?.at) || '';
  const recalls = await store.recalls({ to: sessionId, limit: RECALLS_CONSIDERED });
  return new Set(
    recalls
      .filter((each) => each.agent === agent && each.deliveredAt >= since && each.occasion !== 'start')
      .flatMap(({ ids }) => ids),
  );
}

/** The ids of the events and sessions that the user has marked as no longer right. Those are never offered unasked. */
export async function rejectedIn(archive: Archive, project: string): Promise<Set<string>> {
  return new Set((await rejectionsIn(archive, { project })).keys());
}

/** Whether the user has rejected the way that an episode went, or its whole session. */
export function isRejected(rejected: Set<string>, { failure, done, success }: Episode): boolean {
  const steps = [failure, ...done, ...(success ? [success.step] : [])];
  return steps.some(({ call, result }) => [call.sessionId, call.id, result.id].some((id) => rejected.has(id)));
}

/** Tells what a listener knows already. A subagent sees nothing of its session's conversation. */
export async function knownTo(store: GuardedStore, listener: Listener): Promise<(item: Item) => boolean> {
  if (!listener.agent) return (await contextOf(store, listener.sessionId, '')).holds;
  const recalled = await recalledInto(store, listener);
  return ({ id }) => recalled.has(id);
}

/** What a session's model can already see: the conversation, a baton and earlier recalls. */
export async function contextOf(store: GuardedStore, sessionId: string, prompt: string) {
  const compaction = await lastCompaction(store, sessionId);
  const recalled = await recalledInto(store, { sessionId });
  const [baton] = await store.receipts({ to: sessionId, limit: 1 });
  // By text too, since a fork holds its parent's conversation under other ids.
  const texts = [prompt, baton?.text ?? ''];
  /** What has been spoken of or worked on, apart from `prompt` itself. */
  const topics: string[] = [];
  for await (const page of eventPages(store, sessionId, compaction?.position)) {
    for (const event of page.filter(({ agent, kind }) => !agent && kind !== 'result')) {
      const words = eventWords(event);
      if (event.kind !== 'call') texts.push(words);
      if (words !== prompt) topics.push(words);
    }
  }
  const seen = flat(texts.join('\n'));

  return {
    holds: (item: Item) =>
      recalled.has(item.id) ||
      (item.sessionId === sessionId && item.position > (compaction?.position ?? -1)) ||
      seen.includes(flat(item.text.slice(0, START_LENGTH))),
    /** The share of `terms` that have come up, from 0 to 1. */
    familiarity(terms: string[]): number {
      const met = new Set<string>();
      for (const text of topics) countTerms(text, (term) => met.add(term));
      return terms.filter((term) => met.has(term)).length / (terms.length || 1);
    },
  };
}
