import type { Scope, Session } from '@carryon/core';
import type { Archive } from '../archive.ts';

/** Which part of the archive a question is about. */
export interface Selection extends Scope {
  since?: Date;
  /** Not included. */
  until?: Date;
}

export function isWithin({ since, until }: Selection, at: string): boolean {
  return !(since && new Date(at) < since) && !(until && new Date(at) >= until);
}

/** A selection as a store's index takes it. */
export function postingFilter({ project, sessionId, harness, since, until }: Selection) {
  return { project, sessionId, harness, since: since?.toISOString(), until: until?.toISOString() };
}

/** The sessions that a selection touches, the latest first. One counts if it had begun and not ended at that time. */
export async function selectedSessions({ store }: Pick<Archive, 'store'>, selection: Selection): Promise<Session[]> {
  const { project, sessionId, harness, since, until } = selection;
  return (await store.sessions({ project, idPrefix: sessionId })).filter(
    (session) =>
      session.id === (sessionId ?? session.id) &&
      session.harness === (harness ?? session.harness) &&
      isWithin({ since }, session.updatedAt) &&
      isWithin({ until }, session.startedAt),
  );
}
