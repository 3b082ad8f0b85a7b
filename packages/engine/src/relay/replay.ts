import { CarryonError, type Place, type Session } from '@carryon/core';
import { hasWork } from '@carryon/core/internal';
import type { Services } from '../services.ts';
import { batonText, deliver, specialOccasion } from './deliver.ts';
import { draftHandoff, writeHandoff } from './handoffs.ts';
import { isLive } from './offers.ts';

/** The session whose id is, or starts with, `id`. */
export async function findSession({ archive: { store } }: Services, id: string): Promise<Session> {
  const exact = await store.session(id);
  const [first, second] = exact ? [exact] : id ? await store.sessions({ idPrefix: id, limit: 2 }) : [];
  if (first && !second) return first;
  if (first)
    throw new CarryonError('id-ambiguous', `Several sessions have an id that starts with "${id}".`, 'Give more of it.');
  const remedy = 'Run `carryon ingest` to read new transcripts, and `carryon sessions --all` for the ids.';
  throw new CarryonError('id-unknown', `No session has the id "${id}".`, remedy);
}

/** The session to replay when none is named: the one that `current` was told of, else the latest that has ended here. */
export async function sessionToReplay({ archive: { store } }: Services, place: Place, current?: string) {
  const told = current ? (await store.receipts({ to: current })).find(({ from }) => from !== current) : undefined;
  if (told) return store.session(told.from);
  const sessions = await store.sessions({ worktree: place.worktree, prompted: true, limit: 50 });
  for (const session of sessions.sort((a, b) => Number(a.headless) - Number(b.headless))) {
    const run = await store.run(session.id);
    if (session.id !== current && !(run && isLive(run))) return session;
  }
  return undefined;
}

/** The whole baton that a successor of `session` would get at `place`, or an empty string. It changes nothing. */
export async function previewBaton(services: Services, session: Session, place: Place = session): Promise<string> {
  const handoff = await draftHandoff(services, session);
  return batonText(services, handoff, place, specialOccasion(handoff) ?? 'request');
}

/** Delivers the whole baton of `session` to the session `to` at `place`, because someone asked for it. */
export async function replay(services: Services, session: Session, to: string, place: Place): Promise<string> {
  const handoff = await writeHandoff(services, session.id);
  if (!handoff || !hasWork(handoff)) return '';
  return (await deliver(services, { handoff, to, place, occasion: 'request' }))?.text ?? '';
}
