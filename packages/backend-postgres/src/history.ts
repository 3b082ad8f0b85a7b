import { sessionsLike, type Tables, toSession } from '@carryon/backend-sql';
import type { Session, TeamHistory } from '@carryon/core';
import DataLoader from 'dataloader';
import type { Selectable } from 'kysely';
import type { Database } from './driver.ts';
import { among } from './lists.ts';
import { shared } from './schema/tables.ts';
import { scoped } from './scope.ts';
import { PostgresStore } from './store.ts';

type SessionRow = Selectable<Tables['sessions']>;

/** What the member `owner` may read of their tenant. The policies alone decide what that is. */
export function teamHistory(
  database: Database,
  server: string,
  { tenant, owner }: { tenant: string; owner: number },
): TeamHistory {
  const db = scoped(database, { tenant });
  const all = new PostgresStore(database, server, { tenant });
  const names = new DataLoader(async (members: readonly number[]) => {
    const rows = await db
      .selectFrom('members')
      .select(['member', 'name'])
      .where(among('member', [...members]))
      .execute();
    return members.map((member) => rows.find((row) => row.member === member)?.name);
  });
  const withAuthor = async (row: SessionRow): Promise<Session> =>
    row.owner === owner
      ? toSession(row)
      : { ...toSession(row), author: (await names.load(row.owner)) ?? 'a colleague' };

  // Two members can have sessions with one id. It means the reader's own, or else the one that was stored first.
  const rows = new DataLoader(
    async (ids: readonly string[]) => {
      const found = await db
        .selectFrom('sessions')
        .selectAll()
        .where(among('id', [...ids]))
        .orderBy('key')
        .execute();
      const ranked = found.sort((a, b) => Number(b.owner === owner) - Number(a.owner === owner));
      return ids.map((id) => ranked.find((row) => row.id === id));
    },
    { cache: false },
  );
  const storeOf = async (sessionId: string) => {
    const row = await rows.load(sessionId);
    return row && new PostgresStore(database, server, { tenant, owner: row.owner });
  };

  return {
    async session(id) {
      const row = await rows.load(id);
      return row && withAuthor(row);
    },
    sessions: async (filter) => Promise.all((await sessionsLike(shared(db), filter).execute()).map(withAuthor)),
    events: async (sessionId, page) => (await storeOf(sessionId))?.events(sessionId, page) ?? [],
    handoff: async (sessionId) => (await storeOf(sessionId))?.handoff(sessionId),
    eventsAt: (addresses) => all.eventsAt(addresses),
    findEvents: (idPrefix, limit) => all.findEvents(idPrefix, limit),
    statistics: (scope) => all.statistics(scope),
    postings: (term, filter) => all.postings(term, filter),
    findTerms: (terms, prefix, filter) => all.findTerms(terms, prefix, filter),
    nearest: (model, vector, filter) => all.nearest(vector, filter, model),
  };
}
