import { CarryonError } from '@carryon/core';
import { freeName, slugOf } from '../files/fields.ts';
import { editPage, type Page, withMaskedFields } from '../files/page.ts';
import type { Shelf } from '../files/shelf.ts';
import type { Library, Scope } from '../library.ts';
import { draftEntry, type NewEntry } from './draft.ts';
import { adrNumber, type Entry, FOLDERS, interpret, type Kind, maskedPage, readEntry, tagOf } from './entry.ts';
import { type Filed, filed, registeredTags, scopeOf } from './read.ts';
import { checkTags, REGISTRY, withTag } from './tags.ts';
import { keepVersion } from './versions.ts';

export interface Saved {
  entry: Entry;
  /** What its writer should know, such as that a tag is new. */
  remarks: string[];
}

/** Saves a new entry, given by its fields or as a file's whole text. Its file is named after its title. */
export function addEntry(library: Library, scope: Scope, entry: NewEntry | string): Promise<Saved> {
  return library.writing(() =>
    save(library, library.entries[scope], typeof entry === 'string' ? entry : draftEntry(library, entry), {}),
  );
}

/** Replaces an entry's text, unless it has changed since `before` was read. */
export function replaceEntry(library: Library, { shelf, file }: Filed, text: string, before: string): Promise<Saved> {
  return library.writing(() => save(library, shelf, dated(library, text, shelf.shownPath(file)), { file, before }));
}

/** The same for a model's change, which first keeps `before` among the entry's earlier versions. */
export function rewriteEntry(library: Library, entry: Entry, before: string, changes: Page): Promise<Saved> {
  const { shelf, file } = filed(library, entry);
  const text = dated(library, editPage(before, entry.path, changes), entry.path);
  return library.writing(() => {
    if (shelf.read(file) === before) keepVersion(library, entry, before);
    return save(library, shelf, text, { file, before });
  });
}

/** Sets the fields and the body that `change` gives, and keeps the rest. It sees the body unmasked, to add to it. */
export function reviseEntry(library: Library, entry: Entry, change: (present: Entry, body: string) => Partial<Page>) {
  return library.writing(() => revise(library, entry, change));
}

/** The same, for a caller that holds the lock. */
export function revise(library: Library, entry: Entry, change: Parameters<typeof reviseEntry>[2]): Saved {
  const { shelf, file } = filed(library, entry);
  const before = shelf.read(file);
  const changes = change(readEntry(shelf, file), maskedPage(before, entry.path, (text) => text).body);
  return save(library, shelf, dated(library, editPage(before, entry.path, changes), entry.path), { file, before });
}

const dated = (library: Library, text: string, path: string) =>
  editPage(text, path, { fields: { updated: library.today() } });

interface Target {
  /** With what it holds now. With none, a file is named after `name`, or else the title. */
  file?: string;
  before?: string;
  name?: string;
  /** For the tags that have to be registered. */
  described?: Map<string, string>;
}

/** The one way that an entry is written: masked, with its tags checked and registered. Hold the lock. */
export function save(library: Library, shelf: Shelf, given: string, to: Target): Saved {
  const path = to.file ? shelf.shownPath(to.file, given) : 'The new entry';
  const text = withMaskedFields(given, path, shelf.mask, to.before);
  const { entry } = interpret(maskedPage(text, path, shelf.mask), to.file ?? 'untitled.md', library.now());
  const registered = registeredTags(library, scopeOf({ scope: shelf.name }));
  const { tags, remarks } = checkTags(entry.tags, [...registered.keys()]);

  const file = to.file ?? `${nameFor(shelf, entry.kind, to.name ?? slugOf(entry.title))}.md`;
  shelf.write(file, tags.join() === entry.tags.join() ? text : editPage(text, path, { fields: { tags } }), to.before);
  const fresh = tags.filter((tag) => !registered.has(tag));
  if (fresh.length > 0)
    shelf.update(
      REGISTRY,
      (present) => fresh.reduce((all, tag) => withTag(all, tag, to.described?.get(tag)), present) ?? '',
    );
  if (shelf.mask(given) !== given && shelf.mask(to.before ?? '') === (to.before ?? ''))
    remarks.push('Secrets and private passages in it were masked.');
  return { entry: readEntry(shelf, file), remarks };
}

function nameFor(shelf: Shelf, kind: Kind, proposed: string): string {
  const slug = slugOf(proposed);
  if (kind !== 'adr') return freeName(`${FOLDERS[kind]}/${slug}`, (name) => shelf.stat(`${name}.md`) !== undefined);
  const last = shelf.files(FOLDERS.adr).reduce((most, file) => Math.max(most, adrNumber(file) ?? 0), 0);
  return `${FOLDERS.adr}/${String(last + 1).padStart(4, '0')}-${slug}`;
}

/** Adds a tag to a registry, or describes it. If the registry spells it otherwise, that spelling is taken. */
export function registerTag(library: Library, scope: Scope, name: string, description = '') {
  const shelf = library.entries[scope];
  const hint = tagOf(shelf.mask(name));
  if (!hint) throw new CarryonError('usage', 'A tag needs a letter or a digit.', 'Give one such as flaky-tests.');
  return library.writing(() => {
    const { tags, remarks } = checkTags([hint], [...registeredTags(library, scope).keys()]);
    const [tag = hint] = tags;
    shelf.update(REGISTRY, (present) => withTag(present, tag, description));
    return { tag, remarks };
  });
}
