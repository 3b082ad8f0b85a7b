import type { Place, Session, Store } from '@carryon/core';

type Source = Pick<Store, 'sessions' | 'events'>;

/** Whether anything was asked or done. After a relay or a replay the agent works although no prompt was typed. */
export async function hasWorked(store: Source, { id, prompts }: Session): Promise<boolean> {
  return prompts > 0 || (await store.events(id, { kind: 'call', limit: 1 })).some(({ agent }) => !agent);
}

/** The sessions in which anything was asked or done, the latest first. */
export async function workedSessions(store: Source, filter: Partial<Place> & { limit: number }): Promise<Session[]> {
  const found = new Map((await store.sessions({ ...filter, prompted: true })).map((session) => [session.id, session]));
  for (const session of await store.sessions(filter))
    if (await hasWorked(store, session)) found.set(session.id, session);
  return [...found.values()].sort((a, b) => b.updatedAt.localeCompare(a.updatedAt)).slice(0, filter.limit);
}
