import type { Store, Tombstone } from '@carryon/core';
import { forgetSessions, removeTraces } from './forget.ts';
import { withoutForgotten } from './forgotten-text.ts';
import { mapText } from './map-text.ts';
import { rewrite } from './rewrite.ts';

export const nameOf = (tombstone: Tombstone) => JSON.stringify(tombstone);

/** Adds the tombstones that a store lacks, and removes what they name. Whatever was cut short is finished next time. */
export async function applyTombstones(store: Store, tombstones: Tombstone[]): Promise<void> {
  if (tombstones.length === 0) return;
  const known = new Set((await store.tombstones(0)).map(nameOf));
  const unknown = tombstones.filter((tombstone) => !known.has(nameOf(tombstone)));
  const due: Tombstone[] = [];
  for (const tombstone of unknown) {
    // A session that has been resumed since it expired is no longer old.
    const isResumed =
      tombstone.type === 'expiry' && ((await store.session(tombstone.sessionId))?.updatedAt ?? '') > tombstone.through;
    if (tombstone.type !== 'session' && !isResumed) due.push(tombstone);
  }
  const expired = due.flatMap((tombstone) => (tombstone.type === 'expiry' ? tombstone.sessionId : []));
  await removeTraces(store, expired);
  for (const tombstone of due) await store.bury(tombstone);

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
