import type { Archive } from '../archive.ts';
import { eventPages } from '../session-state.ts';
import { type Selection, selectedSessions } from '../views/selection.ts';
import { locate } from './lookup.ts';
import { stepsIn } from './steps.ts';

/** However large the archive, this many of the latest sessions are read, and as many again that the index points to. */
const SESSIONS_READ = 60;
const POSTINGS_READ = 1000;

/** The steps of the latest selected sessions, and of older ones in which a call or a result holds `words`. */
export async function* scanSessions(archive: Archive, selection: Selection, words?: string) {
  const sessions = await selectedSessions(archive, selection);
  const older = sessions.slice(SESSIONS_READ);
  const pointed = words && older.length > 0 ? await sessionsHolding(archive, selection, words) : undefined;
  const chosen = [
    ...sessions.slice(0, SESSIONS_READ),
    ...older.filter(({ id }) => pointed?.has(id)).slice(0, SESSIONS_READ),
  ];
  for (const session of chosen) {
    if (await archive.excludes(session)) continue;
    const mask = await archive.maskOf(session);
    yield { session, steps: stepsIn(eventPages(archive.store, session.id), mask), mask };
  }
}

async function sessionsHolding(archive: Archive, selection: Selection, words: string): Promise<Set<string>> {
  const keys = new Set<number>();
  for (const kind of ['call', 'result'] as const)
    for (const { session } of await locate(archive, selection, { kind, words, limit: POSTINGS_READ }))
      keys.add(session);
  return new Set((await archive.store.statistics(selection)).flatMap(({ key, id }) => (keys.has(key) ? id : [])));
}
