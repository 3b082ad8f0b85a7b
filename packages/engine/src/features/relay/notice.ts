/** The user cannot see what is injected, so one line tells them what was carried over, and how to read it. */
import { type Effect, type HostSession, type Occasion, oneLine, shortId } from '@carryon/core';
import { formFor } from '../../handoffs/deliver.ts';
import { inheritedTitle } from '../../handoffs/lineage.ts';
import type { Services } from '../../services/services.ts';

const TITLE_BYTES = 40;

const WHENCE: Record<Occasion, (session: string) => string> = {
  compaction: () => 'into the new context',
  clear: () => 'from the session that you just cleared',
  crash: (session) => `from your ${session}, which was cut off`,
  handoff: (session) => `from the handoff of your ${session}`,
  request: (session) => `from your ${session}`,
  start: (session) => `from your earlier ${session}`,
  resume: (session) => `from your ${session}, which ran here meanwhile`,
};

interface Carried {
  from: string;
  to: HostSession;
  occasion: Occasion;
  /** It is someone else's handoff, of which no word is shown. */
  isShared?: boolean;
}

/** It reads the store, so call it before the baton's receipt is left. */
export async function carriedOver(services: Services, { from, to, occasion, isShared }: Carried): Promise<Effect[]> {
  const isRoutine = services.showsRoutine && to.attended;
  // Every adapter is told when a new session starts, unasked, with all of another's work.
  const isSurprising = occasion === 'crash' || occasion === 'handoff';
  if (!services.config.notices.enabled || !(isRoutine || isSurprising)) return [];

  const { store } = services.archive;
  const isAmbiguous = isShared || (await store.sessions({ idPrefix: shortId(from), limit: 2 })).length > 1;
  const what = isShared ? 'A shared handoff was carried over' : await describe(services, from, occasion);
  const text = `${what}. To read it: carryon handoff show ${isAmbiguous ? from : shortId(from)}`;
  return [{ type: 'notify', text, ...(isRoutine && { routine: true }) }];
}

async function describe(services: Services, id: string, occasion: Occasion): Promise<string> {
  const session = await services.archive.store.session(id);
  const title = session && ((await inheritedTitle(services, session)) ?? session.title);
  const agent = services.harnesses.find(({ name }) => name === session?.harness)?.title;
  const work = formFor(occasion) === 'brief' ? 'A summary of your work' : 'Your work';
  const topic = title ? ` on "${oneLine(title, TITLE_BYTES)}"` : '';
  return `${work}${topic} was carried over ${WHENCE[occasion](agent ? `${agent} session` : 'session')}`;
}
