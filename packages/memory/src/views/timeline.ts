import { oneLine, type Session } from '@carryon/core';
import type { Archive } from '../archive.ts';
import { endsWithPath, findEvents, visibleSession } from '../work/lookup.ts';
import { occasionOf } from '../work/occasion.ts';
import { cameToNothing } from '../work/steps.ts';
import type { Selection } from './selection.ts';

/** The latest edits that a timeline is made from. */
const MOST_EDITS = 2000;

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
  const calls = await findEvents(archive, selection, { kind: 'call', isEdit: true, file, limit: MOST_EDITS });
  const isWanted = (path: string) => file === undefined || endsWithPath(path, file);

  const changes = new Map<string, { change: Change; session: Session }>();
  const madeIn = new Map<string, string>();
  for (const call of calls) {
    const paths = call.action?.type === 'edit' ? call.action.paths.filter(isWanted) : [];
    const session = paths.length > 0 ? await visibleSession(archive, call.sessionId) : undefined;
    if (!session || (await cameToNothing(store, call))) continue;
    // A fork begins with a copy of its parent's edits.
    const edit = JSON.stringify([call.at, paths]);
    if ((madeIn.get(edit) ?? session.id) !== session.id) continue;
    madeIn.set(edit, session.id);
    const { request } = await occasionOf(store, call);
    const key = `${session.id} ${request?.id}`;
    if (!changes.has(key) && changes.size === limit) break;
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
