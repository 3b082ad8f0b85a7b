import type { Address } from '@carryon/core';
import type { Archive } from '../archive.ts';
import { shortPath } from '../views/paths.ts';
import { changedLines, hunksOf } from '../work/edits.ts';
import { endsWithPath, findEvents } from '../work/lookup.ts';
import { cameToNothing, latestFirst, type Stored } from '../work/steps.ts';
import { facet } from './facets.ts';
import type { Passage } from './passages.ts';
import type { Turns } from './turns.ts';

/** What has happened to a hit's file since. A file that is not listed may have changed all the same. */
export interface Move {
  path: string;
  /** `reverted` means that the hit's edit was undone, or is not on the present branch. */
  how: 'changed' | 'gone' | 'reverted';
}

/** The files of sessions as they are now. */
export interface Checkouts {
  /** Null if the file is gone, and undefined if that cannot be told, as for another machine's worktree. */
  read(worktree: string, path: string): string | null | undefined;
  /** Of the last two commits that changed it, in milliseconds since the epoch. Those before `since` may be left out. */
  commitTimes(worktree: string, path: string, since: Date): Promise<number[]>;
}

const MOST_FILES = 3;
const MOST_EDITS = 30;

/** What has become of the files that a hit read or changed. Those of a prompt or a reply are the ones that its turn changed. */
export async function movesOf(archive: Archive, turns: Turns, passage: Passage, checkouts: Checkouts): Promise<Move[]> {
  const calls = await callsOf(archive, turns, passage);
  const lastByFile = new Map(calls.toReversed().flatMap((call) => pathsOf(call).map((path) => [path, call] as const)));
  const moves = [...lastByFile].slice(-MOST_FILES).map(async ([path, call]) => {
    // Whether the hit's own call took effect is the caller's to ask.
    if (call !== passage.event && (await cameToNothing(archive.store, call))) return [];
    const how = await moveOf(archive, passage, path, call, checkouts);
    return how ? { path: shortPath(path, passage.owner.worktree), how } : [];
  });
  return passage.mask((await Promise.all(moves)).flat());
}

const pathsOf = ({ action }: Stored<'call'>) => (action && 'paths' in action ? action.paths : []);

/** The latest first. */
async function callsOf({ store }: Archive, turns: Turns, passage: Passage): Promise<Stored<'call'>[]> {
  const { event, session } = passage;
  if (event?.kind === 'call') return [event];
  if (event?.kind === 'result') return (await store.findEvents(event.call, 1)).filter((each) => each.kind === 'call');
  if (!event || event.agent !== undefined) return [];
  const { prompt, end = Infinity } = turns.of(passage);
  const isInTurn = ({ position }: Address) => prompt < position && position < end;
  const edits = (await store.postings(facet('action', 'edit'), { sessions: [session], limit: 5000 })).filter(isInTurn);
  const calls = edits.length > 0 ? await store.eventsAt(edits.slice(0, MOST_EDITS)) : [];
  return calls.filter((each) => each.kind === 'call').sort(latestFirst);
}

async function moveOf(archive: Archive, { owner }: Passage, path: string, call: Stored<'call'>, checkouts: Checkouts) {
  const { store } = archive;
  const isEdit = call.action?.type === 'edit';
  // Of an edit to several files, it is not known which lines are whose.
  const { added, removed } = linesOf(isEdit && pathsOf(call).length === 1 ? call : {});

  const text = owner.author ? undefined : checkouts.read(owner.worktree, path);
  if (text === null) return 'gone';
  if (text !== undefined) {
    const has = (line: string) => text.includes(line);
    const lines = new Set(text.split('\n').map((line) => line.trim()));
    const isBack = removed.length > 0 ? removed.every(has) : added.length > 0;
    if (isBack && (added.length > 0 ? !added.some(has) : removed.every((line) => lines.has(line)))) return 'reverted';
    if (!added.every(has)) return 'changed';
    // The first commit after an edit is most likely its own.
    const commits = await checkouts.commitTimes(owner.worktree, path, new Date(owner.startedAt));
    const since = commits.filter((time) => time > Date.parse(call.at));
    if (since.length > Number(isEdit)) return 'changed';
  }

  const file = shortPath(path, owner.worktree);
  const edits = await findEvents(
    archive,
    { project: owner.project, since: new Date(call.at) },
    { kind: 'call', isEdit: true, file, limit: MOST_EDITS },
  );
  let how: Move['how'] | undefined;
  for (const later of edits.filter(
    (each) => latestFirst(each, call) < 0 && pathsOf(each).some((other) => endsWithPath(other, file)),
  )) {
    const undone = linesOf(later);
    const isInverse =
      text === undefined &&
      added.length > 0 &&
      added.every((line) => undone.removed.includes(line)) &&
      removed.every((line) => undone.added.includes(line)) &&
      undone.added.length === removed.length;
    if ((isInverse || !how) && !(await cameToNothing(store, later))) how = isInverse ? 'reverted' : 'changed';
  }
  return how;
}

/** Only the lines that tell one version from another: not a lone brace, nor one whose secret is masked. */
function linesOf(call: Pick<Stored<'call'>, 'input'>) {
  const changes = hunksOf(call).map(changedLines);
  const side = (which: 'added' | 'removed') =>
    changes.flatMap((change) => change[which]).filter((line) => /[\p{L}\d]/u.test(line) && !line.includes('{{'));
  return { added: side('added'), removed: side('removed') };
}
