/** Which session carries on from which. It goes by receipts, so it holds before a successor has any handoff. */
import type { Session } from '@carryon/core';
import { asksToGoOn } from '@carryon/core/internal';
import { isEmpty } from '../archive/sessions.ts';
import type { Services } from '../services/services.ts';
import { isLive } from '../system/processes.ts';
import { findPredecessor } from './handoffs.ts';

export interface Lineage {
  /** The session whose work this one carries on. It may be a colleague's, and so not in the archive. */
  predecessor?: string;
  /** Those that carry on from this one, the earliest first. */
  successors: string[];
}

export async function lineageOf(services: Services, sessionId: string): Promise<Lineage> {
  const successors = await successorsOf(services, sessionId);
  return { predecessor: await findPredecessor(services, sessionId), successors };
}

/** One that was given a baton and left without a word counts only if it passed that on in turn. */
export async function successorsOf(services: Services, sessionId: string, line = [sessionId]): Promise<string[]> {
  const receipts = await services.archive.store.receipts({ from: sessionId });
  const successors: string[] = [];
  for (const id of new Set(receipts.map(({ to }) => to).reverse())) {
    if (line.includes(id) || (await findPredecessor(services, id)) !== sessionId) continue;
    if ((await tookPart(services, id)) || (await successorsOf(services, id, [...line, id])).length > 0)
      successors.push(id);
  }
  return successors;
}

async function tookPart(services: Services, id: string): Promise<boolean> {
  const { store } = services.archive;
  const run = await store.run(id);
  if (run && isLive(run)) return true;
  return !(await isEmpty(store, id)) || (await store.events(id, { kind: 'reply', limit: 1 })).length > 0;
}

/** For a session that began with no request of its own: the title of the work that it carries on, as stored. */
export async function inheritedTitle(services: Services, session: Pick<Session, 'id' | 'title'>) {
  const saysWhat = (title?: string) => title !== undefined && !asksToGoOn({ text: title });
  if (saysWhat(session.title)) return undefined;
  const line = new Set([session.id]);
  for (const id of line) {
    const predecessor = await findPredecessor(services, id);
    if (predecessor === undefined) break;
    const title = (await services.archive.store.session(predecessor))?.title;
    if (saysWhat(title)) return title;
    line.add(predecessor);
  }
  return undefined;
}
