import { type Handoff, type Place, renderBaton, type Session, type StoredEvent } from '@carryon/core';
import { eventPages, lookUp, surroundings } from '@carryon/memory';
import { eventBody, eventLabel } from '@carryon/memory/internal';
import type { Entry, Plan } from '@carryon/memory/knowledge';
import { rejectionLines } from '../../archive/quoting.ts';
import { findSession } from '../../archive/sessions.ts';
import { colleagueReplayable, isForeign } from '../../handoffs/colleague.ts';
import { draftHandoff } from '../../handoffs/handoffs.ts';
import { isKnowledgeId } from '../../library/folders.ts';
import { loadLibrary } from '../../library/load.ts';
import type { Services } from '../../services/services.ts';
import { withoutCiphertext } from '../../snapshot/sealed.ts';
import { localTime } from '../../system/format.ts';

export interface ShowOptions {
  /** For an event: also this many on either side. */
  around?: number;
  /** For a session: all of its events, or all that was typed, in place of its handoff. */
  list?: 'events' | 'prompts';
}

export interface Shown {
  data:
    | { entry: Entry }
    | { plan: Plan }
    | { before: StoredEvent[]; event: StoredEvent; after: StoredEvent[] }
    | { session: Session; events: StoredEvent[] }
    /** A colleague's handoff has the form in which it was shared. */
    | { session: Session; handoff: Handoff | object };
  text: string;
  /** What the text quotes. Absent for a handoff, which is labelled as history already. */
  ids?: string[];
  /** What of it the user has marked as no longer right. */
  rejected?: string[];
}

export async function show(services: Services, here: () => Promise<Place>, id: string, options: ShowOptions) {
  const shown = await find(services, here, id, options);
  const doubts = shown.ids ? await rejectionLines(services, [{ text: shown.text, id: shown.ids.join(' ') }]) : [];
  return doubts.length > 0 ? { ...shown, rejected: doubts.map(({ text }) => text) } : shown;
}

async function find(services: Services, here: () => Promise<Place>, id: string, options: ShowOptions): Promise<Shown> {
  const { archive } = services;
  if (isKnowledgeId(id)) {
    const { text, ...data } = await (await loadLibrary()).showKnowledge(services, await here(), id, true);
    return { data, text, ids: [id] };
  }
  const found = await lookUp(archive.store, id);
  if ('kind' in found) {
    const data = await surroundings(archive, found, await findSession(services, found.sessionId), options.around ?? 0);
    const events = [...data.before, data.event, ...data.after];
    return { data, text: listing(events, data.event), ids: events.map((event) => event.id) };
  }

  const session = await archive.masked(found, found);
  if (options.list) {
    const events: StoredEvent[] = [];
    const isWanted = ({ kind }: StoredEvent) => options.list === 'events' || kind === 'prompt';
    for await (const page of eventPages(archive.store, found.id))
      events.push(...(await archive.masked(page.filter(isWanted), found)));
    return { data: { session, events }, text: listing(events), ids: [found.id] };
  }
  if (isForeign(found)) {
    const { markdown, data } = await (await colleagueReplayable(services, found, await here())).show();
    return { data: { session, handoff: data }, text: markdown };
  }
  const handoff = await archive.masked(withoutCiphertext(await draftHandoff(services, found)), found);
  return { data: { session, handoff }, text: renderBaton(handoff, { budget: Number.POSITIVE_INFINITY }) };
}

/** The event that was asked for is the one that names its session. */
function listing(events: StoredEvent[], asked?: StoredEvent): string {
  const texts = events.map((event) => {
    const session = event === asked ? `  session ${event.sessionId}` : '';
    return `── ${event.id}  ${localTime(event.at)}  ${eventLabel(event)}${session}\n${eventBody(event)}`;
  });
  return texts.join('\n\n');
}
