import { hash } from 'node:crypto';

/** How many of a path's last names it is indexed by. More would add little, and differ between clones. */
const PATH_DEPTH = 3;

/** A term for a fact about an entry. No word starts with an underscore, so no text can pass for one. */
export function facet(name: 'kind' | 'tool' | 'file' | 'action', value: string): string {
  const lower = value.toLowerCase();
  return `_${name}_${/^[a-z]{1,20}$/.test(lower) ? lower : hash('sha1', lower).slice(0, 12)}`;
}

/** The names in a path of any system. */
export function namesIn(path: string): string[] {
  return path.split(/[\\/]/).filter((name) => name && name !== '.' && name !== '..');
}

/** For `src/auth/login.ts`: those of `login.ts`, of `auth/login.ts` and of the whole, the most exact last. */
export function fileFacets(path: string): string[] {
  const names = namesIn(path).slice(-PATH_DEPTH);
  return names.map((_, index) => facet('file', names.slice(-1 - index).join('/')));
}
