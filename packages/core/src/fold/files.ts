import type { OpenCall } from '../models/state.ts';
import { pathKey } from '../windows.ts';
import { isPath, onlyRehearses } from './commands.ts';
import { gitArguments, lastingOperation } from './lasting.ts';
import { remember } from './recent.ts';
import type { Invocation } from './shell.ts';
import type { FullState } from './state.ts';

const KEPT = { edited: 1000, read: 200, defines: 6, dirty: 50 };
/** A line of `git status`, in its long or its short form. */
const CHANGED = /^(?:(?:modified|new file|deleted|both modified): +|[MAD]{1,2} +)(\S+)$/;

export function touchFile(state: FullState, path: string, { tool, action, defines }: OpenCall, at: string): void {
  const key = pathKey(path);
  const file = state.files.findLast((other) => pathKey(other.path) === key) ?? { path, reads: 0, edits: 0, at };
  if (action?.type === 'edit') {
    // A file that is written whole without having been seen is a new one.
    if (file.reads + file.edits === 0 && /write/i.test(tool)) file.git = 'untracked';
    else if (file.git !== 'untracked') delete file.git;
    file.edits++;
    if (defines) file.defines = [...new Set([...defines, ...(file.defines ?? [])])].slice(0, KEPT.defines);
  } else file.reads++;
  if (at > file.at) file.at = at;
  remember(state.files, file, KEPT.edited + KEPT.read);
  // However much is read, it does not push out a file that was edited.
  const onlyRead = state.files.filter(({ edits }) => edits === 0);
  if (onlyRead[0] && onlyRead.length >= KEPT.read) state.files.splice(state.files.indexOf(onlyRead[0]), 1);
}

/** Follows edits through `git add`, `git commit` and `git reset`, for a session whose worktree cannot be asked. */
export function followGit(state: FullState, invocation: Invocation, lines: string[]): void {
  const [verb, ...rest] = gitArguments(invocation) ?? [];
  if (!verb || onlyRehearses(invocation) || foreignFolder(state, invocation)) return;
  if (verb === 'status') state.dirty = lines.flatMap((line) => CHANGED.exec(line)?.[1] ?? []).slice(0, KEPT.dirty);
  else if (lastingOperation(invocation) || verb === 'restore') delete state.dirty;
  if (!/^(?:add|commit|status|reset|restore)$/.test(verb)) return;
  const operands = rest.filter(
    (word, index) => !word.startsWith('-') && !/^-\w*[mF]$|^--message$/.test(rest[index - 1] ?? ''),
  );
  const takesAll = operands.length === 0 && rest.some((word) => /^-[a-z]*[aAu][a-z]*$|^--(?:all|update)$/.test(word));
  const isClean = lines.includes('nothing to commit, working tree clean');
  const root = folderOf(invocation);
  const isReached = ({ path, git }: SeenFile) =>
    !root.startsWith('/') || !path.startsWith('/') || git === 'staged' || isNear(path, root);
  const isAmong = (paths: string[], file: SeenFile) => paths.some((path) => names(path, file.path));
  const created = lines.flatMap((line) => /^create mode \d+ (.+)/.exec(line)?.[1] ?? []);
  const revision = verb === 'reset' && !rest.includes('--') && operands.length === 1 ? operands[0] : undefined;

  for (const file of state.files.filter((each) => each.edits > 0 && isReached(each))) {
    const isNamed = takesAll || isAmong(operands, file);
    if (file.git === 'committed') {
      if (verb === 'commit' && !rest.includes('--amend')) file.commitsSince = (file.commitsSince ?? 0) + 1;
      if (verb === 'status' && isAmong(state.dirty ?? [], file)) file.git = 'unknown';
      if (revision && !rest.includes('--hard')) undoCommits(file, revision, rest.includes('--soft'));
    } else if (verb === 'add') {
      if (isNamed && !(file.git === 'untracked' && rest.some((word) => /^(?:-u|--update)$/.test(word))))
        file.git = 'staged';
    } else if (verb === 'commit') {
      const isTaken =
        file.git === 'untracked' ? isAmong(created, file) : isNamed || (file.git === 'staged' && operands.length === 0);
      if (isTaken) Object.assign(file, { git: 'committed', commitsSince: 0 });
    } else if (verb === 'status') {
      if (isClean && operands.length === 0) Object.assign(file, { git: 'committed', commitsSince: 0 });
    } else if (file.git === 'staged' && (verb === 'reset' ? !rest.includes('--soft') : rest.includes('--staged'))) {
      if (isNamed || operands.every((operand) => operand.startsWith('HEAD'))) delete file.git;
    }
  }
}

/** What a reset to `revision` makes of a committed file. Only one that counts back from HEAD says which commits it undoes. */
function undoCommits(file: SeenFile, revision: string, isSoft: boolean): void {
  const [, back] = /^(?:HEAD|@)((?:~\d*|\^)*)$/.exec(revision) ?? [];
  if (back === undefined) {
    if (isSoft || !isPath(revision) || /^(?:origin|upstream)\//.test(revision)) file.git = 'unknown';
    return;
  }
  const undone = [...back.matchAll(/[~^](\d*)/g)].reduce((sum, [, count]) => sum + Number(count || 1), 0);
  const left = (file.commitsSince ?? 0) - undone;
  if (left >= 0) file.commitsSince = left;
  else if (isSoft) file.git = 'staged';
  else delete file.git;
}

type SeenFile = FullState['files'][number];

const folderOf = ({ argv, folder = '' }: Invocation) => (argv[1] === '-C' && argv[2]) || folder;

/** Whether a file is in a folder, or that folder is below the file's own. */
function isNear(path: string, folder: string): boolean {
  const within = `${folder.replace(/\/$/, '')}/`;
  return path.startsWith(within) || within.startsWith(path.replace(/[^/]*$/, ''));
}

/**
 * The folder that git ran in, if none of the session's files is near it, as with a repository made for a trial. One that a
 * variable names may be anywhere.
 */
export function foreignFolder(state: FullState, invocation: Invocation): string | undefined {
  const folder = gitArguments(invocation) ? folderOf(invocation) : '';
  if (folder.startsWith('$')) return /^\$(?:PWD|\(git rev-parse)/.test(folder) ? undefined : folder;
  const paths = state.files.flatMap(({ path }) => (path.startsWith('/') ? path : []));
  return folder.startsWith('/') && paths.length > 0 && !paths.some((path) => isNear(path, folder)) ? folder : undefined;
}

/** The command's folder is not known, so any file whose path holds the operand counts. */
function names(operand: string, path: string): boolean {
  const pieces = `/${operand}/`
    .replace(/\/\.{1,2}(?=\/)/g, '')
    .replace(/\/+/g, '/')
    .split('*');
  const whole = `/${path.replaceAll('\\', '/')}/`;
  return pieces.every((piece) => whole.includes(piece));
}
