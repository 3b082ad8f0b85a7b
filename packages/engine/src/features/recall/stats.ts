import type { Place, Recall, Session } from '@carryon/core';
import type { GuardedStore, Selection } from '@carryon/memory';
import { projectTotals } from '@carryon/memory';
import { selectedSessions } from '@carryon/memory/internal';
import type { Services } from '../../services/services.ts';
import { sizeOfStore } from '../../system/files.ts';

const RECALLS_LISTED = 10;

export interface Stats {
  sessions: number;
  events: number;
  handoffs: number;
  /** Of the store's file, or 0 if it has none. */
  bytes: number;
  projects: (Place & { sessions: number } & Pick<Session, 'prompts' | 'events' | 'startedAt' | 'updatedAt'>)[];
  /** The model that the archive is embedded with, and how many events are still to be. */
  vectors: { model: string; waiting: number } | null;
  /** The latest that agents were given. */
  recalls: Recall[];
}

async function totalsOf(store: GuardedStore, sessions: Session[]) {
  let handoffs = 0;
  for (const { id } of sessions) if (await store.handoff(id)) handoffs++;
  return { sessions: sessions.length, events: sessions.reduce((sum, { events }) => sum + events, 0), handoffs };
}

export async function stats({ archive, shields }: Services, selection: Selection): Promise<Stats> {
  const { store } = archive;
  const selected = await selectedSessions(archive, selection);
  const isFiltered = Object.values(selection).some((value) => value !== undefined);
  const { sessions, events, handoffs } = isFiltered ? await totalsOf(store, selected) : await store.totals();
  const model = await store.vectorModel();
  const waiting = (await store.backlog()).reduce((sum, session) => sum + session.events, 0);
  return {
    sessions,
    events,
    handoffs,
    bytes: sizeOfStore(shields.home.storeFile),
    projects: projectTotals(selected),
    vectors: model ? { model, waiting } : null,
    recalls: await store.recalls({ limit: RECALLS_LISTED }),
  };
}
