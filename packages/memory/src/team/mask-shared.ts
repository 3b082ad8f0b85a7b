import type { Place, TeamServer } from '@carryon/core';
import { rewrite } from '../privacy/rewrite.ts';
import type { Route } from './drain.ts';
import { PUBLISHER, parsePublicationId, publicationOf, readPublication } from './publication.ts';

/** Masks again the notes and handoffs that the member has shared from the projects of `places`. */
export async function maskShared(route: Route, server: TeamServer, places: Place[]): Promise<void> {
  for (const place of new Map(places.map((each) => [`${each.project} ${each.worktree}`, each])).values()) {
    if (route.projects && !route.projects.includes(place.project)) continue;
    const ours = await server.store.statistics({ project: place.project, harness: PUBLISHER });
    const published = ours.filter(({ id }) => parsePublicationId(id));
    if (published.length === 0) continue;
    await rewrite(server.store, published, await route.archive.maskOf(place));
    for (const { id } of published) await renameNote(route, server, id, place);
  }
}

/** An id cannot be revised, so a note whose name spells a secret is shared again under another. */
async function renameNote({ archive, shownName }: Route, server: TeamServer, id: string, place: Place): Promise<void> {
  const parsed = parsePublicationId(id);
  const name = parsed?.kind === 'note' ? await shownName?.(parsed.name, place) : undefined;
  if (name === undefined || name === parsed?.name) return;
  const [session, published] = [await server.store.session(id), await readPublication(server.store, id)];
  if (!session || !published) return;
  const { project, worktree, title = '', updatedAt: at } = session;
  await server.publish(await publicationOf(archive, { project, worktree, kind: 'note', name, title, at }, published));
  await server.withdraw(id);
}
