import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeError } from '@carryon/core';
import type { ImportItem } from '@carryon/memory/knowledge';

const MOST_BYTES = 8_000_000;

/** Every file below a folder, by its path from there with forward slashes. No link is followed. */
export function filesIn(root: string, folder = ''): string[] {
  if (folder && !lstatSync(join(root, folder), { throwIfNoEntry: false })?.isDirectory()) return [];
  const children = readdirSync(join(root, folder), { withFileTypes: true });
  return children
    .flatMap((child) => {
      const path = folder ? `${folder}/${child.name}` : child.name;
      if (child.name.startsWith('.')) return [];
      return child.isDirectory() ? filesIn(root, path) : path;
    })
    .sort();
}

/** A file's text, with LF line endings. A link may have come with a repository, and could lead to any file. */
export function readText(path: string): string {
  const stat = lstatSync(path);
  if (!stat.isFile()) throw new Error('It is a link, or not a regular file.');
  if (stat.size > MOST_BYTES) throw new Error(`It is larger than ${MOST_BYTES / 1e6} MB.`);
  return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path)).replace(/\r\n?/g, '\n');
}

export const changedAt = (path: string) => lstatSync(path).mtime;

export const skipped = (source: string, reason: string): ImportItem => ({ type: 'skipped', source, reason });

/** What `read` gives, or else why it could not. */
export function attempt(source: string, read: () => ImportItem | Iterable<ImportItem>): ImportItem[] {
  try {
    const items = read();
    return 'type' in items ? [items] : [...items];
  } catch (error) {
    return [skipped(source, describeError(error))];
  }
}
