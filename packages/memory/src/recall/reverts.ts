import { gitArguments, invocationsIn } from '@carryon/core/internal';
import type { Archive } from '../archive.ts';
import type { Selection } from '../views/selection.ts';
import { changedLines, hunksOf } from '../work/edits.ts';
import { endsWithPath, findEvents } from '../work/lookup.ts';
import { cameToNothing, latestFirst, type Stored } from '../work/steps.ts';

const EDITS_READ = 80;

/** An edit that was taken back, and not made again. */
export interface Revert {
  attempt: Stored<'call'>;
  undoing: Stored<'call'>;
}

const changeOf = (call: Stored<'call'>) => {
  const changes = hunksOf(call).map(changedLines);
  return { added: changes.flatMap(({ added }) => added), removed: changes.flatMap(({ removed }) => removed) };
};
type Change = ReturnType<typeof changeOf>;

const isSameLines = (a: string[], b: string[]) => a.length === b.length && a.every((line) => b.includes(line));
const isInverse = (a: Change, b: Change) => isSameLines(a.added, b.removed) && isSameLines(a.removed, b.added);

/** What a command does to the uncommitted changes of `file`. */
function fateIn(call: Stored<'call'>, file: string): 'kept' | 'dropped' | undefined {
  for (const invocation of call.action?.type === 'command' ? invocationsIn(call.action.command) : []) {
    const [verb, ...rest] = gitArguments(invocation) ?? [];
    if (verb === 'commit' || verb === 'stash') return 'kept';
    if (rest.some((word) => /^--(?:ours|theirs|staged)$/.test(word))) continue;
    const isNamed = rest.some(
      (word) => word === '.' || (!word.startsWith('-') && (endsWithPath(file, word) || endsWithPath(word, file))),
    );
    if ((verb === 'checkout' || verb === 'restore') && isNamed) return 'dropped';
  }
  return undefined;
}

/** The attempts on a file that were undone by an edit or through git, the latest first. They come as stored. */
export async function findReverts(archive: Archive, selection: Selection, file: string): Promise<Revert[]> {
  const calls = await findEvents(archive, selection, { kind: 'call', isEdit: true, file, limit: EDITS_READ });
  const edits = calls
    .filter(({ action }) => action?.type === 'edit' && action.paths.some((path) => endsWithPath(path, file)))
    .map((call) => ({ call, ...changeOf(call) }))
    .filter(({ added, removed }) => added.length + removed.length > 0)
    .reverse();
  const [oldest] = edits;
  if (!oldest) return [];
  const ofGit = { kind: 'call', words: 'git', anyOf: ['checkout', 'restore'], limit: EDITS_READ } as const;
  const since = { ...selection, since: new Date(oldest.call.at) };
  const drops = (await findEvents(archive, since, ofGit)).filter((call) => fateIn(call, file) === 'dropped').reverse();

  const reverts: Revert[] = [];
  for (const [index, edit] of edits.entries()) {
    const { call: attempt, added } = edit;
    const later = edits.slice(index + 1);
    const drop = drops.find((call) => call.sessionId === attempt.sessionId && call.position > attempt.position);
    const undoing =
      later.find((other) => isInverse(edit, other))?.call ??
      (drop && !(await wasKept(archive, attempt, drop, file)) ? drop : undefined);
    if (!undoing || reverts.some((other) => other.undoing === attempt)) continue;
    const isMadeAgain = later.some(
      (other) =>
        latestFirst(other.call, undoing) < 0 &&
        (isInverse(other, { added: edit.removed, removed: added }) ||
          added.some((line) => line.length > 12 && other.added.includes(line))),
    );
    if (isMadeAgain || (await cameToNothing(archive.store, attempt)) || (await cameToNothing(archive.store, undoing)))
      continue;
    reverts.push({ attempt, undoing });
  }
  return reverts.sort((a, b) => latestFirst(a.undoing, b.undoing));
}

/** Whether an edit was committed or stashed before the file was restored. */
async function wasKept(archive: Archive, edit: Stored<'call'>, drop: Stored<'call'>, file: string): Promise<boolean> {
  const wanted = { kind: 'call', words: 'git', anyOf: ['commit', 'stash'], limit: 200 } as const;
  return (await findEvents(archive, { sessionId: edit.sessionId }, wanted)).some(
    (call) => call.position > edit.position && call.position < drop.position && fateIn(call, file) === 'kept',
  );
}
