import type { Exchanged, Spool, TeamServer, Tombstone } from '@carryon/core';
import { applyTombstones, nameOf } from '../privacy/apply-tombstones.ts';
import { publicationId } from './publication.ts';

/**
 * Has the spool and the server each forget what the other has forgotten since `since`, and returns how far that
 * reaches. The server hears nothing of a session that it never had, or of a project that is not enrolled.
 */
export async function exchangeTombstones(
  spool: Spool,
  server: TeamServer,
  since: Exchanged,
  isEnrolled: (project: string) => boolean,
): Promise<Exchanged> {
  const theirs = await server.store.tombstones(since.remote);
  await applyTombstones(spool, theirs);
  const ours = await spool.tombstones(since.local);
  if (ours.length === 0) return { local: since.local, remote: since.remote + theirs.length };

  const held = new Set((await server.store.sessions()).map(({ id }) => id));
  for (const tombstone of ours) {
    const shared = tombstone.type === 'session' && publicationId('handoff', tombstone.sessionId);
    if (shared && held.has(shared)) await server.withdraw(shared);
  }
  const heard = new Set(theirs.map(nameOf));
  const concerns = (tombstone: Tombstone) =>
    tombstone.type === 'text' ||
    (tombstone.type === 'project' ? isEnrolled(tombstone.project) : held.has(tombstone.sessionId));
  await applyTombstones(
    server.store,
    ours.filter((tombstone) => concerns(tombstone) && !heard.has(nameOf(tombstone))),
  );

  // Ours need not come back to us: the next exchange starts at the first that is someone else's.
  const told = new Set(ours.map(nameOf));
  const echoes = await server.store.tombstones(since.remote + theirs.length);
  const news = echoes.findIndex((tombstone) => !told.has(nameOf(tombstone)));
  return { local: since.local + ours.length, remote: since.remote + theirs.length + (news < 0 ? echoes.length : news) };
}
