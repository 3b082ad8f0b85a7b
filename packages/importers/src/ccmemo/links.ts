import { existsSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import type { ImportedLink } from '@carryon/memory/knowledge';

export const ENTRIES = 'knowledge/entries';

export const pathFrom = (folder: string, path: string) => relative(folder, path).replaceAll(sep, '/');

/**
 * Where a link in the file `from` leads. Links are meant to start at the root of the entries, but models also start
 * them at the file or at the checkout. One that leads out of the checkout is left alone.
 */
export function linkAt(root: string, from: string, href: string): ImportedLink | undefined {
  if (/^(?:[a-z][a-z\d+.-]*:|[#/])/i.test(href)) return undefined;
  const checkout = dirname(root);
  const paths = [join(root, ENTRIES), dirname(from), checkout]
    .map((base) => join(base, href.replace(/#.*/, '')))
    .filter((path) => !pathFrom(checkout, path).startsWith('..'));
  // A source file may be missing on this branch.
  const file =
    paths.find(existsSync) ?? paths.find((path) => pathFrom(root, path).startsWith('..') && href.startsWith('..'));
  if (!file) return undefined;
  const source = pathFrom(root, file);
  return source.startsWith(`${ENTRIES}/`) ? { source, href } : { file, href };
}

export function linksIn(root: string, from: string, markdown: string): ImportedLink[] {
  return (markdown.match(/(?<=\]\()[^)\s]+(?=\))/g) ?? []).flatMap((href) => linkAt(root, from, href) ?? []);
}
