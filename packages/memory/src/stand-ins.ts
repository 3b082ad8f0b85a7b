/** Events that another tool copied from a transcript. They stand in for it until the transcript itself is read. */
import type { Chunk, Event, Session, Store } from '@carryon/core';
import { titleOf } from './privacy/rewrite.ts';
import { bare } from './reread/comparison.ts';
import { eventPages } from './session-state.ts';

const MARK = '-copy';

export function asStandIn(event: Event): Event {
  const id = event.id + MARK;
  return event.kind === 'result' ? { ...event, id, call: event.call + MARK } : { ...event, id };
}

/**
 * What is to stay of an imported session now that its transcript is here, or undefined if nothing is to go. A
 * transcript that starts after the session's end, and with other words, holds only what came later.
 */
export async function outlasting(store: Store, session: Session, { events }: Chunk): Promise<Event[] | undefined> {
  const first = events.find(({ kind }) => kind === 'prompt');
  if (!first || (first.at > session.updatedAt && titleOf(events) !== session.title)) return undefined;
  const stored: Event[] = [];
  for await (const page of eventPages(store, session.id)) stored.push(...page.map(bare));
  const kept = stored.filter(({ id }) => !id.endsWith(MARK));
  if (kept.length === stored.length) return undefined;
  // A tool's summary no longer has to stand for the agent's last message.
  return kept.map((event) =>
    event.kind === 'reply' && !event.agent
      ? { kind: 'notice', topic: 'summary', id: event.id, at: event.at, text: event.text }
      : event,
  );
}
