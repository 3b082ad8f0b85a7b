import { oneLine } from '@carryon/core';
import { shortPath } from '@carryon/engine/text';
import { type Change, occasionOf } from '@carryon/memory';
import * as z from 'zod';
import { turnsOf } from '../reading/turns.ts';
import { carryonIn, type Source, view } from '../view.ts';
import { doubtsAbout } from './rejections.ts';

const MOST_CHANGES = 300;
const REASON_BYTES = 400;

const project = z.string();

/** The files that sessions have lately changed, the last changed first. */
export const files = view({ project }, async (source, query) => {
  const found = new Map<string, { path: string; at: string; changes: number; request?: string }>();
  const { changes } = await changesTo(source, query.project, undefined, MOST_CHANGES);
  for (const { at, worktree, files, request } of changes) {
    for (const path of files.map((each) => shortPath(each, worktree))) {
      const known = found.get(path) ?? { path, at, changes: 0, request: request?.text };
      found.set(path, { ...known, changes: known.changes + 1 });
    }
  }
  return [...found.values()];
});

/** Each change to one file, as `carryon timeline` lists them, with its edits and what the agent said before each. */
export const file = view(
  { project, path: z.string().min(1), limit: z.coerce.number().int().min(1).max(MOST_CHANGES) },
  async (source, { project, path, limit }) => {
    // A path may be stored with a secret that was found only later, and is then known by its masked form alone.
    const isMasked = path.includes('{{');
    const told = await changesTo(source, project, isMasked ? undefined : path, isMasked ? MOST_CHANGES : limit + 1);
    // The end of a path is enough to ask by, but a whole one means that file alone.
    const exact = told.changes.filter(({ files, worktree }) =>
      files.some((each) => shortPath(each, worktree) === path),
    );
    const found = exact.length > 0 || isMasked ? exact : told.changes;
    const changes = found.slice(0, limit).map(async (change) => {
      const { sessionId, at, request } = change;
      const doubts = doubtsAbout([sessionId, request?.id, ...change.edits], told.rejected);
      return {
        sessionId,
        at,
        request,
        doubts,
        edits: await editsOf(source, change, exact.length > 0 ? path : undefined),
      };
    });
    return {
      changes: await Promise.all(changes),
      hasMore: (isMasked ? found : told.changes).length > limit && limit < MOST_CHANGES,
    };
  },
);

async function changesTo(source: Source, name: string, path: string | undefined, limit: number) {
  const told = await (await carryonIn(source, name)).history.timeline(path, { limit });
  return { changes: 'changes' in told ? told.changes : [], rejected: told.rejected };
}

/** None for a colleague's session, which only the server has. */
async function editsOf({ archive }: Source, { sessionId, edits }: Change, path: string | undefined) {
  const session = await archive.store.session(sessionId);
  if (!session) return [];
  const found = [];
  for (const id of edits) {
    const [event] = await archive.store.findEvents(id, 1);
    const [turn] = event ? await turnsOf(archive, session, [{ event }]) : [];
    if (!event || !turn || (path !== undefined && !turn.paths?.includes(path))) continue;
    const { reason } = await archive.masked(await occasionOf(archive.store, event), session);
    found.push({ turn, reason: reason && oneLine(reason.text, REASON_BYTES) });
  }
  return found;
}
