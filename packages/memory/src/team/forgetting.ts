import type { Exchanged, Spool, Store, TeamServer, Tombstone } from '@carryon/core';
import { forgetSessions } from '../privacy/forget.ts';
import { withoutForgotten } from '../privacy/forgotten-text.ts';
import { mapText } from '../privacy/map-text.ts';
import { rewrite } from '../privacy/rewrite.ts';
import { publicationId } from './publication.ts';

const nameOf = (tombstone: Tombstone) => JSON.stringify(tombstone);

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
  await honour(spool, theirs);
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
  await honour(
    server.store,
    ours.filter((tombstone) => concerns(tombstone) && !heard.has(nameOf(tombstone))),
  );

  // Ours need not come back to us: the next exchange starts at the first that is someone else's.
  const told = new Set(ours.map(nameOf));
  const echoes = await server.store.tombstones(since.remote + theirs.length);
  const news = echoes.findIndex((tombstone) => !told.has(nameOf(tombstone)));
  return { local: since.local + ours.length, remote: since.remote + theirs.length + (news < 0 ? echoes.length : news) };
}

/** Adds the tombstones that a store lacks, and removes what they name. Whatever was cut short is finished next time. */
async function honour(store: Store, tombstones: Tombstone[]): Promise<void> {
  if (tombstones.length === 0) return;
  const known = new Set((await store.tombstones(0)).map(nameOf));
  const unknown = tombstones.filter((tombstone) => !known.has(nameOf(tombstone)));
  for (const tombstone of unknown) {
    // A session that has been resumed since it expired is no longer old.
    const isResumed =
      tombstone.type === 'expiry' && ((await store.session(tombstone.sessionId))?.updatedAt ?? '') > tombstone.through;
    if (tombstone.type !== 'session' && !isResumed) await store.bury(tombstone);
  }

  const forgotten = unknown.flatMap((tombstone) => (tombstone.type === 'session' ? tombstone.sessionId : []));
  for (const tombstone of tombstones.filter((each) => each.type === 'project')) {
    const sessions = await store.sessions({ project: tombstone.project });
    forgotten.push(...sessions.filter(({ updatedAt }) => updatedAt <= tombstone.through).map(({ id }) => id));
  }
  await forgetSessions(store, [...new Set(forgotten)]);

  const texts = tombstones.filter((each) => each.type === 'text');
  if (texts.length > 0)
    await rewrite(store, await store.sessions(), (value) => mapText(value, (text) => withoutForgotten(text, texts)));
}
