import type { Backlog } from '@carryon/core';
import type { Archive } from '../archive.ts';

const eventsIn = (sessions: Backlog[]) => sessions.reduce((sum, { events }) => sum + events, 0);

/** The sessions that are to be embedded, with a count of their events, and of those in excluded projects, which never are. */
export async function backlogOf(archive: Archive): Promise<{ sessions: Backlog[]; waiting: number; excluded: number }> {
  const all = await archive.store.backlog();
  const sessions: Backlog[] = [];
  for await (const each of notExcluded(archive, all)) sessions.push(each);
  return { sessions, waiting: eventsIn(sessions), excluded: eventsIn(all) - eventsIn(sessions) };
}

export async function* notExcluded(archive: Archive, backlog: Backlog[]): AsyncGenerator<Backlog> {
  for (const each of backlog) {
    const session = await archive.store.session(each.sessionId);
    if (session && !(await archive.excludes(session))) yield each;
  }
}
