import type { Place, Session } from '@carryon/core';
import { hasWork, outlineHandoff } from '@carryon/core/internal';
import { workedSessions } from '@carryon/memory/internal';
import type { Services } from '../services/services.ts';
import { loadMarkdown } from '../sharing/load-markdown.ts';
import { exportHandoff } from '../sharing/share.ts';
import { unsealPatch, withoutCiphertext } from '../snapshot/sealed.ts';
import { Leases } from '../system/leases.ts';
import { checkHandoff } from './check.ts';
import { batonText, deliver, specialOccasion } from './deliver.ts';
import { draftHandoff, writeHandoff } from './handoffs.ts';
import type { Replayable } from './replayable.ts';

/** The session to replay when none is named: the one that `current` was told of, else the latest that has ended here. */
export async function sessionToReplay({ archive: { store }, shields }: Services, place: Place, current?: string) {
  const told = current ? (await store.receipts({ to: current })).find(({ from }) => from !== current) : undefined;
  if (told) return store.session(told.from);
  const sessions = await workedSessions(store, { worktree: place.worktree, limit: 50 });
  for (const session of sessions.sort((a, b) => Number(a.headless) - Number(b.headless))) {
    const run = await store.run(session.id);
    if (session.id !== current && !(run && new Leases(shields.home).isLive(run))) return session;
  }
  return undefined;
}

/** The whole baton that a successor of `session` would get at `place`, or an empty string. It changes nothing. */
export async function previewBaton(services: Services, session: Session, place: Place = session): Promise<string> {
  const handoff = await draftHandoff(services, session);
  return batonText(services, handoff, place, specialOccasion(handoff) ?? 'request');
}

/** Delivers the whole baton of `session` to the session `to` at `place`, because someone asked for it. */
async function replay(services: Services, session: Session, to: string, place: Place): Promise<string> {
  const handoff = await writeHandoff(services, session.id);
  if (!handoff || !hasWork(handoff)) return '';
  return (await deliver(services, { handoff, to, place, occasion: 'request' }))?.text ?? '';
}

/** The user's own handoff, checked against `here` if that is a checkout of its project. */
export function personalReplayable(services: Services, session: Session, here: Place): Replayable {
  const { project } = session;
  const place = { project, worktree: here.project === project ? here.worktree : session.worktree };
  const draft = () => draftHandoff(services, session);
  return {
    sessionId: session.id,
    isShared: false,
    place,
    baton: (to) => (to ? replay(services, session, to, place) : previewBaton(services, session, place)),
    async show() {
      const checked = await checkHandoff(services, await draft(), place, { files: Infinity, drift: true });
      const data = await services.archive.masked(withoutCiphertext(checked), place);
      const { writeTopics } = await loadMarkdown();
      return { markdown: writeTopics(session.id, outlineHandoff(data)), data };
    },
    export: async (binaries) => exportHandoff(services, await draft(), place, binaries),
    async patch() {
      const stored = (await services.archive.store.handoff(session.id))?.snapshot?.patch;
      return stored?.sealed && unsealPatch(await services.shields.of(place), stored);
    },
  };
}
