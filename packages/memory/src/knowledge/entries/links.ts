import { posix } from 'node:path';
import type { Entry } from './entry.ts';

type Named = Pick<Entry, 'id' | 'scope' | 'name'>;

export const isUrl = (target: string) => /^(?:[a-z][a-z\d+.-]*:\/\/|mailto:|#)/i.test(target);

/** The last part of the name that a link leads to. */
export const stemOf = (target: string) => posix.basename(target.replace(/#.*/, '').replace(/^\w+:/, ''), '.md');

/**
 * Finds what a link in `from` leads to: an id, a path from the entry's own folder, a name, or a file's name alone. Its
 * own scope comes first. The team's entries can link only to each other, since that is all that a teammate has.
 */
export function linksAmong<T extends Named>(entries: T[]): (target: string, from: Named) => T | undefined {
  const byId = new Map(entries.map((entry) => [entry.id, entry]));
  const byStem = new Map(entries.map((entry) => [`${entry.scope}:${stemOf(entry.name)}`, entry]));
  return (target, from) => {
    const name = target.replace(/#.*/, '').replace(/\.md$/, '');
    const scopes = from.scope === 'team' ? ['team'] : [from.scope, 'team', 'personal', 'global'];
    const named = byId.get(name);
    const beside = posix.join(posix.dirname(from.name), name);
    const candidates = [
      named && scopes.includes(named.scope) ? named : undefined,
      byId.get(`${from.scope}:${beside}`),
      ...scopes.map((scope) => byId.get(`${scope}:${name}`) ?? byStem.get(`${scope}:${name}`)),
    ];
    return candidates.find(Boolean);
  };
}

/** The entries that the front matter links to. */
export const namedLinks = ({ see = [], supersededBy }: Entry) => (supersededBy ? [...see, supersededBy] : see);

/** How `from` names `to`. */
export const linkTo = (to: Entry, from: Pick<Entry, 'scope'>) =>
  to.scope === from.scope || to.scope === 'team' ? to.name : to.id;
