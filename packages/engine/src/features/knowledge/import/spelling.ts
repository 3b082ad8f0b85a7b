/** Claude Code names a project's folder by its path with a hyphen for every sign, and some tools read each back as a slash. */
import { readdirSync } from 'node:fs';
import { join, parse } from 'node:path';

export const flattened = (path: string) => path.replace(/[^A-Za-z\d]/g, '-');

/** The folders on this disk whose paths differ from `path` only in their signs. */
export function foldersSpelledLike(path: string): string[] {
  const wanted = `${flattened(path)}-`;
  const below = (folder: string): string[] =>
    `${flattened(folder)}-` === wanted
      ? [folder]
      : foldersIn(folder)
          .filter((child) => wanted.startsWith(`${flattened(child)}-`))
          .flatMap(below);
  return below(parse(path).root);
}

function foldersIn(folder: string): string[] {
  try {
    const children = readdirSync(folder, { withFileTypes: true });
    return children.filter((child) => !child.isFile()).map(({ name }) => join(folder, name));
  } catch {
    // It is not ours to read, or is a link to no folder.
    return [];
  }
}
