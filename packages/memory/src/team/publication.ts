import { hash } from 'node:crypto';
import type { Event, Place, Publication, TeamHistory } from '@carryon/core';
import type { Archive } from '../archive.ts';
import { indexerFor } from '../search/entry.ts';

/*
 * A handoff or a note that is shared with a team is stored as a session of its own. Its id ends in its kind, its first
 * event is its text, and a second holds a handoff's patch.
 */

/** What a publication has in place of a harness. */
export const PUBLISHER = 'carryon';

export type PublicationKind = 'handoff' | 'note';

export interface Published {
  text: string;
  patch?: Buffer;
}

export const publicationId = (kind: PublicationKind, name: string) => `${name}.${kind}`;

/** Undefined for the id of an ordinary session. */
export function parsePublicationId(id: string): { kind: PublicationKind; name: string } | undefined {
  const [, name, kind] = /^(.+)\.(handoff|note)$/s.exec(id) ?? [];
  return name === undefined ? undefined : { kind: kind === 'note' ? 'note' : 'handoff', name };
}

/** Masks a text, and gives it the form in which a server takes it. The patch must have been masked already. */
export async function publicationOf(
  archive: Archive,
  about: Place & { kind: PublicationKind; name: string; title: string; at: string },
  published: Published,
): Promise<Publication> {
  const { kind, name, project, worktree, at } = about;
  const id = publicationId(kind, name);
  const { title, text } = await archive.masked({ title: about.title, text: published.text }, about);
  const eventId = (part: string) => hash('sha256', `${id} ${part}`).slice(0, 16);
  const page: Event = { id: eventId('text'), at, kind: 'notice', topic: 'summary', text };
  // A byte to a character: a patch need not be UTF-8, and what is ASCII in it can still be masked or forgotten later.
  const input = published.patch?.toString('latin1');
  return {
    session: { id, harness: PUBLISHER, project, worktree, title, headless: true },
    events: input ? [page, { id: eventId('patch'), at, kind: 'call', tool: 'patch', input }] : [page],
    entries: new Map([[page.id, (await indexerFor(archive.store, []))(page)]]),
    lasting: kind === 'note',
  };
}

export async function readPublication(store: Pick<TeamHistory, 'events'>, id: string): Promise<Published | undefined> {
  const [page, patch] = await store.events(id, { limit: 2 });
  if (page?.kind !== 'notice') return undefined;
  const input = patch?.kind === 'call' ? patch.input : undefined;
  return { text: page.text, patch: typeof input === 'string' ? Buffer.from(input, 'latin1') : undefined };
}
