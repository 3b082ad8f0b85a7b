import { posix } from 'node:path';
import { CarryonError } from '@carryon/core';
import { editPage } from '../files/page.ts';
import type { Library } from '../library.ts';
import type { Entry } from './entry.ts';
import { linksAmong, linkTo, namedLinks } from './links.ts';
import { filed, listEntries, registeredTags } from './read.ts';
import { revise, type Saved, save } from './write.ts';

/** Marks `old` as superseded by `successor`, and links the two. */
export function supersedeEntry(library: Library, old: Entry, successor: Entry): Promise<Saved> {
  if (old.id === successor.id || successor.status === 'superseded')
    throw new CarryonError('usage', `${successor.id} cannot take its place.`, 'Name another entry that is in force.');
  if (old.scope === 'team' && successor.scope !== 'team') {
    const message = `${old.id} is the team's, and so must be the entry that takes its place.`;
    throw new CarryonError('usage', message, 'Use `carryon note share` first.');
  }
  return library.writing(() => {
    if (successor.scope !== 'team' || old.scope === 'team')
      revise(library, successor, ({ see = [] }) => ({
        fields: { see: [...new Set([...see, linkTo(old, successor)])] },
      }));
    return revise(library, old, () => ({ fields: { status: 'superseded', supersededBy: linkTo(successor, old) } }));
  });
}

/** Moves an entry into the checkout. An ADR takes the team's next number, and the user's links to it follow. */
export function shareEntry(library: Library, entry: Entry): Promise<Saved> {
  if (entry.scope === 'team') throw new CarryonError('usage', `${entry.id} is shared already.`, 'Commit its file.');
  return library.writing(() => {
    const { shelf, file } = filed(library, entry);
    const { entries } = listEntries(library);
    const follow = linksAmong(entries);
    const name = entry.kind === 'adr' ? posix.basename(entry.name).replace(/^\d+-/, '') : posix.basename(entry.name);
    const own = shelf.read(file);
    // The team's copy would be masked, and the only other is about to go.
    if (shelf.mask(own) !== own)
      throw new CarryonError(
        'write-refused',
        `${entry.path} holds a secret or a private passage.`,
        'Take that out first.',
      );
    const described = registeredTags(library);
    const text = editPage(own, entry.path, { fields: { kind: entry.kind, title: entry.title } });
    const shared = save(library, library.entries.team, text, { name, described });
    shelf.remove(file);

    for (const other of entries.filter(({ id, scope }) => scope !== 'team' && id !== entry.id)) {
      const leadsHere = (link: string) => follow(link, other)?.id === entry.id;
      if (!namedLinks(other).some(leadsHere)) continue;
      const moved = (link: string) => (leadsHere(link) ? shared.entry.id : link);
      const fields = { see: other.see?.map(moved), supersededBy: other.supersededBy && moved(other.supersededBy) };
      const holder = filed(library, other);
      holder.shelf.update(holder.file, (present = '') => editPage(present, other.path, { fields }));
    }
    const unshared = namedLinks(entry).filter((link) => follow(link, entry)?.scope !== 'team');
    if (unshared.length > 0) shared.remarks.push(`It links to ${unshared.join(', ')}, which the team does not have.`);
    return shared;
  });
}
