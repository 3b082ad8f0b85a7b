import { join, resolve } from 'node:path';
import { CarryonError, oneLine } from '@carryon/core';
import { slugOf } from '../files/fields.ts';
import { HIDDEN } from '../files/names.ts';
import { readEach, type Shelf } from '../files/shelf.ts';
import { type Library, SCOPES, type Scope } from '../library.ts';
import { adrNumber, type Entry, isEntryFile, readEntry } from './entry.ts';
import { stemOf } from './links.ts';
import { REGISTRY, readRegistry } from './tags.ts';

/** An entry's file. It can be found, and opened in an editor, even if it cannot be read as an entry. */
export interface Filed {
  shelf: Shelf;
  file: string;
}

function entryFiles(shelves: Shelf[]): Filed[] {
  return shelves.flatMap((shelf) =>
    shelf
      .files()
      .filter(isEntryFile)
      .map((file) => ({ shelf, file })),
  );
}

/** Every entry that can be read, and for each that cannot, its file and line. */
export function listEntries(library: Library, scopes: readonly Scope[] = SCOPES) {
  const files = entryFiles(scopes.map((scope) => library.entries[scope]));
  const { values: entries, problems } = readEach(files, ({ shelf, file }) => readEntry(shelf, file));
  return { entries, problems };
}

/** Whether any entry has been written since then, by whatever means. */
export function changedSince(library: Library, time: Date): boolean {
  return entryFiles(Object.values(library.entries)).some(({ shelf, file }) => (shelf.stat(file)?.mtime ?? 0) >= time);
}

const idOf = ({ shelf, file }: Filed) => `${shelf.name}:${shelf.shown(file).replace(/\.md$/, '')}`;

export const scopeOf = ({ scope }: Pick<Entry, 'scope'>) => SCOPES.find((each) => each === scope) ?? 'personal';

export function filed(library: Library, entry: Pick<Entry, 'scope' | 'name'>): Filed {
  return { shelf: library.entries[scopeOf(entry)], file: `${entry.name}.md` };
}

/** Takes an id, a path, a name or its last part, `ADR-7`, or the title that the name was made from. */
export function locateEntry(library: Library, wanted: string, shelves = Object.values(library.entries)): Filed {
  const shelf = shelves.find(({ name }) => wanted.startsWith(`${name}:`));
  const name = wanted.slice(shelf ? shelf.name.length + 1 : 0).replace(/\.md$/, '');
  const number = /^(?:adr[-/ ]?)?(\d+)$/i.exec(name)?.[1];
  const path = resolve(wanted);
  const slug = slugOf(name);
  const tests = [
    (each: Filed) => each.file === `${name}.md` || join(each.shelf.root, each.file) === path,
    ({ file }: Filed) => (number ? adrNumber(file) === Number(number) : stemOf(file) === name),
    ({ file }: Filed) => stemOf(adrNumber(file) === undefined ? file : file.replace(/\/\d+-/, '/')) === slug,
  ];
  const all = entryFiles(shelf ? [shelf] : shelves);
  const files = name.includes(HIDDEN) ? all.map((each) => ({ ...each, file: each.shelf.shown(each.file) })) : all;
  const [match, ...others] = tests.map((test) => files.filter(test)).find(({ length }) => length > 0) ?? [];
  if (match && others.length === 0) return match;
  const asked = oneLine(wanted, 100);
  if (!match)
    throw new CarryonError('id-unknown', `No entry is called "${asked}".`, '`carryon note list` gives the ids.');
  const ids = [match, ...others].slice(0, 5).map(idOf).join(', ');
  throw new CarryonError('id-ambiguous', `Several entries are called "${asked}".`, `Give one of ${ids}.`);
}

export function findEntry(library: Library, wanted: string): Entry {
  const { shelf, file } = locateEntry(library, wanted);
  return readEntry(shelf, file);
}

/** The tags that an entry of `scope` may use, with their descriptions. The team knows only its own. */
export function registeredTags(library: Library, scope: Scope = 'personal'): Map<string, string> {
  const shelves = (scope === 'team' ? [scope] : SCOPES).map((each) => library.entries[each]);
  return new Map(
    shelves.flatMap((shelf) =>
      [...readRegistry(shelf.mask(shelf.readIfPresent(REGISTRY) ?? ''))].map(
        ([tag, about]) => [shelf.shown(tag), about] as const,
      ),
    ),
  );
}
