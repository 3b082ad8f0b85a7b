import { oneLine, type Session, type StoredEvent } from '@carryon/core';
import type { Archive } from '../archive.ts';
import { facet, fileFacets, namesIn } from '../search/facets.ts';
import { postingFilter, type Selection } from './selection.ts';

/** The latest edits that a timeline is made from. */
const MOST_EDITS = 2000;
/** Calls made together have their results within this many events. */
const RESULT_REACH = 30;

/** The edits that one request led to. */
export interface Change {
  sessionId: string;
  worktree: string;
  /** Of the last edit. */
  at: string;
  request?: { id: string; text: string };
  files: string[];
  /** The ids of the calls, in order. */
  edits: string[];
}

export interface TimelineOptions extends Selection {
  /** A path, or the end of one. Without it, every file. */
  file?: string;
  /** 20 by default. */
  limit?: number;
}

/** Which sessions changed a file and for which request, the latest first. Edits that failed or were refused are left out. */
export async function timeline(
  archive: Archive,
  { file, limit = 20, ...selection }: TimelineOptions = {},
): Promise<Change[]> {
  const { store } = archive;
  const all = file === undefined ? [] : [fileFacets(file).slice(-1)];
  const postings = await store.postings(facet('action', 'edit'), {
    ...postingFilter(selection),
    all,
    limit: MOST_EDITS,
  });
  const ending = `/${namesIn(file ?? '').join('/')}`;
  const isWanted = (path: string) => file === undefined || `/${namesIn(path).join('/')}`.endsWith(ending);

  const changes = new Map<string, { change: Change; session: Session }>();
  const madeIn = new Map<string, string>();
  for (const call of (await store.eventsAt(postings)).sort(
    (a, b) => b.at.localeCompare(a.at) || b.position - a.position,
  )) {
    const paths = call.kind === 'call' && call.action?.type === 'edit' ? call.action.paths.filter(isWanted) : [];
    const session = paths.length > 0 ? await store.session(call.sessionId) : undefined;
    if (!session || (await archive.excludes(session)) || (await failed(archive, call))) continue;
    // A fork begins with a copy of its parent's edits.
    const edit = JSON.stringify([call.at, paths]);
    if ((madeIn.get(edit) ?? session.id) !== session.id) continue;
    madeIn.set(edit, session.id);
    const [prompt] = await store.events(session.id, { kind: 'prompt', before: call.position, limit: 1 });
    const key = prompt?.id ?? session.id;
    if (!changes.has(key) && changes.size === limit) break;
    const request = prompt?.kind === 'prompt' ? { id: prompt.id, text: prompt.text } : undefined;
    const change = changes.get(key)?.change ?? {
      sessionId: session.id,
      worktree: session.worktree,
      at: call.at,
      request,
      files: [],
      edits: [],
    };
    change.files = [...new Set([...paths, ...change.files])];
    change.edits.unshift(call.id);
    changes.set(key, { change, session });
  }
  return Promise.all(
    [...changes.values()].map(async ({ change, session }) => {
      const { request, ...rest } = await archive.masked(change, session);
      return { ...rest, request: request && { ...request, text: oneLine(request.text, 300) } };
    }),
  );
}

async function failed({ store }: Archive, { id, sessionId, position }: StoredEvent): Promise<boolean> {
  const results = await store.events(sessionId, {
    after: position,
    before: position + RESULT_REACH,
    kind: 'result',
    limit: RESULT_REACH,
  });
  return results.some((result) => result.kind === 'result' && result.call === id && result.outcome !== 'ok');
}
