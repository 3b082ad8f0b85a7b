import { randomUUID } from 'node:crypto';
import { chmodSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CarryonError, describeError } from '@carryon/core';
import { whenFree } from '@carryon/core/internal';
import { contentOf, fileAt, foldersOf, linkAbove, statOf } from '../system/worktree.ts';

/** What a path is to become. With neither `content` nor `link`, it is removed. */
export interface Write {
  path: string;
  content?: Buffer;
  executable?: boolean;
  /** Exact permission bits. By default a file keeps those that it has. */
  permissions?: number;
  link?: Buffer;
}

/** Removals make way for the rest. Links come last, so that nothing can be written through a new one. */
const turnOf = ({ content, link }: Write) => (link ? 2 : Number(content !== undefined));

/** Makes all of the writes or, if one fails, none. No write follows a link. */
export function writeAll(root: string, writes: Write[]): void {
  const undo: Write[] = [];
  try {
    for (const write of writes.toSorted((a, b) => turnOf(a) - turnOf(b))) {
      const before = present(root, write.path);
      put(root, write);
      undo.unshift(before);
    }
  } catch (cause) {
    for (const write of undo) put(root, write);
    const message = `A file could not be written: ${describeError(cause)}.`;
    throw new CarryonError('write-failed', message, 'Nothing was changed. Put that right and try again.', { cause });
  }
}

function present(root: string, path: string): Write {
  const stat = fileAt(root, path);
  if (!stat) return { path };
  const content = contentOf(root, path);
  return stat.isSymbolicLink() ? { path, link: content } : { path, content, permissions: stat.mode & 0o7777 };
}

function put(root: string, write: Write): void {
  const { path, content, executable, link } = write;
  const above = linkAbove(root, path);
  if (above) throw new Error(`${above} is a link`);
  const target = join(root, path);
  if (!content && !link) {
    rmSync(target, { force: true });
    removeEmptyFolders(root, path);
    return;
  }
  mkdirSync(dirname(target), { recursive: true });
  const draft = join(dirname(target), `.carryon-${randomUUID()}`);
  try {
    if (link) symlinkSync(link, draft);
    if (content) {
      const permissions = write.permissions ?? keptPermissions(root, write);
      writeFileSync(draft, content, { flag: 'wx', mode: permissions ?? (executable ? 0o777 : 0o666) });
      if (permissions !== undefined) chmodSync(draft, permissions);
    }
    whenFree(target, () => renameSync(draft, target));
  } finally {
    rmSync(draft, { force: true });
  }
}

/** A private file stays private. An executable one may be run by whoever may read it. */
function keptPermissions(root: string, { path, executable }: Write): number | undefined {
  const stat = statOf(root, path);
  if (!stat?.isFile()) return undefined;
  return (stat.mode & 0o666) | (executable ? (stat.mode & 0o444) >> 2 : 0);
}

function removeEmptyFolders(root: string, path: string): void {
  for (const folder of foldersOf(path).reverse()) {
    const full = join(root, folder);
    if (full === process.cwd() || readdirSync(full).length > 0) return;
    rmdirSync(full);
  }
}
