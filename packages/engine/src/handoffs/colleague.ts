import { CarryonError, type Place, type Session, SharedHandoff } from '@carryon/core';
import { outlineHandoff } from '@carryon/core/internal';
import { parsePublicationId, publicationId, readPublication } from '@carryon/memory/internal/team';
import type { Services } from '../services/services.ts';
import { loadMarkdown } from '../sharing/load-markdown.ts';
import { draftHandoff } from './handoffs.ts';
import type { Replayable } from './replayable.ts';
import { sharedReplayable } from './shared.ts';

/** Whether a session's handoff must be shown as someone else's words. */
export const isForeign = ({ id, author }: Session) => author !== undefined || parsePublicationId(id) !== undefined;

/**
 * The handoff that a colleague shared for `session`, or else one drawn from its events, which has no patch. `history`
 * reads from the server. The author is the one that the server vouches for, whatever the text claims.
 */
export async function colleagueReplayable(history: Services, session: Session, here: Place): Promise<Replayable> {
  const { store } = history.archive;
  const { author } = session;
  const { kind, name = session.id } = parsePublicationId(session.id) ?? {};
  if (kind === 'note')
    throw new CarryonError(
      'id-unfit',
      `"${session.id}" is a shared note, and no handoff.`,
      'Read it with `carryon show`.',
    );
  const source = await store.session(publicationId('handoff', name));
  const published = source && source.author === author && (await readPublication(store, source.id));
  if (published) {
    const { front, topics } = (await loadMarkdown()).readDocument(published.text, `The shared handoff of ${name}`);
    const { patch: text } = published;
    const readPatch = text && (() => ({ files: [], omitted: [], ...front.patch, text }));
    const vouched = { ...front, session: checkedId(name), author: author ?? front.author };
    return sharedReplayable(history, { front: vouched, topics, readPatch }, here);
  }

  const handoff = await draftHandoff(history, session);
  const front = {
    version: 1 as const,
    session: checkedId(name),
    author,
    written: session.updatedAt,
    branch: handoff.branch,
    files: [],
  };
  return sharedReplayable(history, { front, topics: outlineHandoff({ ...handoff, snapshot: undefined }) }, here);
}

/** A baton puts the id in a command. */
function checkedId(id: string): string {
  if (SharedHandoff.shape.session.safeParse(id).success) return id;
  throw new CarryonError('id-unfit', 'That session has an id that cannot stand in a baton.', 'Search it instead.');
}
