import { type Event, printable } from '@carryon/core';
import type { GuardedStore } from '../archive.ts';
import { eventWords } from '../event-text.ts';
import { eventPages } from '../session-state.ts';

const RECALLS_CONSIDERED = 500;
/** A text counts as present if its start is. */
const START_LENGTH = 160;

const flat = (text: string) => printable(text).replace(/\s+/g, ' ').trim();

/** The session's last compaction. The model still sees what came after it. */
async function lastCompaction(store: GuardedStore, sessionId: string) {
  return (await store.events(sessionId, { kind: 'compaction', before: Number.MAX_SAFE_INTEGER, limit: 1 }))[0];
}

/** The ids of what has been recalled into a session's present context. */
export async function recalledInto(store: GuardedStore, sessionId: string): Promise<Set<string>> {
  const since = (await lastCompaction(store, sessionId))?.at ?? '';
  const recalls = await store.recalls({ to: sessionId, limit: RECALLS_CONSIDERED });
  return new Set(recalls.filter(({ deliveredAt }) => deliveredAt >= since).flatMap(({ ids }) => ids));
}

/** A test of whether a session's model can already see an item: in the conversation, a baton or an earlier recall. */
export async function contextOf(store: GuardedStore, sessionId: string, prompt: string) {
  const compaction = await lastCompaction(store, sessionId);
  const recalled = await recalledInto(store, sessionId);
  const [baton] = await store.receipts({ to: sessionId, limit: 1 });
  // By text too, since a fork holds its parent's conversation under other ids.
  const texts = [prompt, baton?.text ?? ''];
  const isProse = ({ kind, agent }: Event) => !agent && kind !== 'call' && kind !== 'result';
  for await (const page of eventPages(store, sessionId, compaction?.position))
    texts.push(...page.filter(isProse).map(eventWords));
  const seen = flat(texts.join('\n'));

  return (item: { id: string; sessionId: string; position: number; text: string }) =>
    recalled.has(item.id) ||
    (item.sessionId === sessionId && item.position > (compaction?.position ?? -1)) ||
    seen.includes(flat(item.text.slice(0, START_LENGTH)));
}
