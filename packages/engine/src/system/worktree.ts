import { existsSync, lstatSync, readFileSync, readlinkSync, realpathSync, type Stats } from 'node:fs';
import { basename, dirname, isAbsolute, join, posix, relative, sep } from 'node:path';

/** Where shared handoffs are kept. They are never part of a snapshot. */
export const SHARED_FOLDER = '.carryon/handoffs';

/** The folders that lead to `path`, the outermost first. */
export function foldersOf(path: string): string[] {
  const names = path.split('/');
  return names.slice(1).map((_, index) => names.slice(0, index + 1).join('/'));
}

/** Without following a link. Undefined if there is nothing that can be reached there. */
export function statOf(root: string, path: string): Stats | undefined {
  try {
    return lstatSync(join(root, path));
  } catch {
    return undefined;
  }
}

/** The link on the way to `path`, if any. What lies behind one is not part of the worktree. */
export function linkAbove(root: string, path: string): string | undefined {
  return foldersOf(path).find((folder) => statOf(root, folder)?.isSymbolicLink());
}

export function isInSubmodule(root: string, path: string): boolean {
  return [...foldersOf(path), path].some((folder) => statOf(root, `${folder}/.git`));
}

/** The file or link at `path`, as git sees it: a folder is nothing, and so is anything behind a link. */
export function fileAt(root: string, path: string): Stats | undefined {
  const stat = statOf(root, path);
  return (stat?.isFile() || stat?.isSymbolicLink()) && !linkAbove(root, path) ? stat : undefined;
}

/** A file's bytes, or where a link points. */
export function contentOf(root: string, path: string): Buffer {
  const full = join(root, path);
  return lstatSync(full).isSymbolicLink() ? readlinkSync(full, 'buffer') : readFileSync(full);
}

/** It changes whenever the file does, and costs no read. */
export function stampOf(root: string, path: string): string | undefined {
  const stat = fileAt(root, path);
  return stat && `${stat.size} ${stat.mtimeMs} ${stat.ctimeMs}`;
}

/** `.git` as any file system may spell it: in capitals, with a Windows suffix or short name, or with invisible marks. */
const isGitFolder = (name: string) => /^(?:\.git|git~1)[. ]*(?::.*)?$/i.test(name.replace(/\p{Cf}/gu, ''));

/** Whether a relative path, by its spelling, stays inside the worktree and out of `.git`. */
export function staysInside(path: string): boolean {
  return (
    !/^[a-z]:/i.test(path) && path.split(/[/\\]/).every((name) => !['', '.', '..'].includes(name) && !isGitFolder(name))
  );
}

export function linkStaysInside(path: string, target: string): boolean {
  // After a name, which may itself be a link, ".." can lead anywhere.
  const isPlain = !/^[/\\]/.test(target) && !/(?:^|[/\\])\.\.(?:$|[/\\])/.test(target.replace(/^(?:\.\.?\/)*/, ''));
  return isPlain && staysInside(posix.join(posix.dirname(path), target).replace(/\/$/, ''));
}

/** An absolute path as git names it, or undefined if it is not in the worktree at `root`. */
export function worktreePath(root: string, absolute: string): string | undefined {
  const inner = relative(root, join(realFolder(dirname(absolute)), basename(absolute)));
  const path = inner.split(sep).join('/');
  return !isAbsolute(inner) && staysInside(path) ? path : undefined;
}

function realFolder(folder: string): string {
  if (existsSync(folder)) return realpathSync.native(folder);
  return dirname(folder) === folder ? folder : join(realFolder(dirname(folder)), basename(folder));
}

// As Latin-1, any bytes survive being a string.
export const withLf = (content: Buffer) => Buffer.from(content.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
export const withCrlf = (content: Buffer) =>
  Buffer.from(content.toString('latin1').replace(/\r?\n/g, '\r\n'), 'latin1');

export const isBinary = (content: Buffer) => content.includes(0);
